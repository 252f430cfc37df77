// What an expression costs, in Kubernetes' units: at most, and as it runs.

#ifndef RECKON_MODEL_CEL_COST_H_
#define RECKON_MODEL_CEL_COST_H_

#include <cstdint>
#include <limits>

#include "absl/types/span.h"
#include "model/cel/datum.h"
#include "model/cel/functions.h"
#include "model/cel/shape.h"
#include "model/cel/syntax.h"

namespace reckon::cel {

inline constexpr uint64_t kListCost = 10;
inline constexpr uint64_t kMapCost = 30;
inline constexpr uint64_t kUnbounded = std::numeric_limits<uint64_t>::max();

// These stop at kUnbounded.
uint64_t CappedSum(uint64_t left, uint64_t right);
uint64_t CappedProduct(uint64_t left, uint64_t right);

// The API server's bound for a checked tree whose variables have the shape
// `self`. It decides which definitions are refused, so it follows that server
// even where the server misjudges.
uint64_t EstimateCost(const Node& root, const Shape& self);

// What one call costs, but for its result.
uint64_t CostOfCall(Price price, absl::Span<const Datum> arguments);
uint64_t CostOfResult(Price price, const Datum& result);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_COST_H_
