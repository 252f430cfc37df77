// Runs a checked tree.

#ifndef RECKON_MODEL_CEL_EVALUATOR_H_
#define RECKON_MODEL_CEL_EVALUATOR_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "model/base/go_pattern.h"
#include "model/cel/datum.h"
#include "model/cel/syntax.h"

namespace reckon::cel {

struct Outcome {
  Datum result;  // An error if the limit was passed.
  uint64_t cost = 0;
  bool passed_limit = false;
};

// `slots` has as many as the checker asked for, the variables' values first.
Outcome Evaluate(const Node& root, absl::Span<Datum> slots,
                 uint64_t cost_limit);

// Works out constant lists, maps and conversions, and compiles constant
// patterns. Fails if one of them does.
absl::Status FoldConstants(Node& root, PatternSet& patterns);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_EVALUATOR_H_
