// An expression, parsed, checked and ready to run.

#ifndef RECKON_MODEL_CEL_PROGRAM_H_
#define RECKON_MODEL_CEL_PROGRAM_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "model/cel/checker.h"
#include "model/cel/evaluator.h"
#include "model/cel/functions.h"
#include "model/cel/syntax.h"

namespace reckon::cel {

// Thread-safe once prepared. Shapes in its variables' types must outlive it.
class Program {
 public:
  // An error lists the issues, each with its place in the text.
  static absl::StatusOr<Program> Compile(absl::string_view text,
                                         std::vector<Variable> variables,
                                         Dialect dialect, PatternSet& patterns);

  // Works out what is constant. Kubernetes reports a failure of this, such as
  // int('x'), apart from those of compiling.
  absl::Status Prepare(PatternSet& patterns) {
    return FoldConstants(root_, patterns);
  }

  // `values` go with the variables, in order.
  Outcome Run(std::vector<Datum> values, uint64_t cost_limit) const;

  const std::string& text() const { return text_; }
  const Node& root() const { return root_; }
  const std::vector<Variable>& variables() const { return variables_; }
  bool Uses(absl::string_view variable) const;

 private:
  Program() = default;

  std::string text_;
  std::vector<Variable> variables_;
  Node root_;
  size_t slots_ = 0;
};

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_PROGRAM_H_
