// CEL over plain values: compile once, evaluate many times.

#ifndef RECKON_MODEL_CEL_EXPRESSION_H_
#define RECKON_MODEL_CEL_EXPRESSION_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "model/value.h"

namespace reckon {
class PatternSet;
}

namespace reckon::cel {

class Program;

// What Kubernetes lets one evaluation of one expression cost.
inline constexpr uint64_t kPerCallCostLimit = 1'000'000;

// An expression over named variables whose types are known only when it runs.
// Copying is O(1). Thread-safe.
//
//   auto ready = Expression::Compile("object.status.ready > 0", {"object"});
//   absl::StatusOr<bool> holds = ready->Test({object});
class Expression {
 public:
  // An error's message is the compiler's, as Kubernetes words it:
  // "ERROR: <input>:1:1: undeclared reference to 'x' (in container '')\n |
  // ...".
  static absl::StatusOr<Expression> Compile(absl::string_view text,
                                            std::vector<std::string> variables);
  // For one of several expressions whose patterns share a limit.
  static absl::StatusOr<Expression> Compile(absl::string_view text,
                                            std::vector<std::string> variables,
                                            PatternSet& patterns);

  // `values` go with the variables, in order, and are read in place. An
  // error's message is the evaluator's, such as "no such key: spec".
  // Timestamps, durations, quantities and the like come back as text, bytes as
  // base64, and an empty optional as null.
  absl::StatusOr<Value> Evaluate(absl::Span<const Value> values,
                                 uint64_t cost_limit = kPerCallCostLimit) const;

  // Evaluates a condition: any result but a bool is an error.
  absl::StatusOr<bool> Test(absl::Span<const Value> values,
                            uint64_t cost_limit = kPerCallCostLimit) const;

  const std::string& text() const;
  // The checker's type for the result: "bool", "list(string)", "dyn".
  std::string result_type() const;
  // Whether the text mentions that variable.
  bool Uses(absl::string_view variable) const;

 private:
  explicit Expression(std::shared_ptr<const Program> program)
      : program_(std::move(program)) {}

  std::shared_ptr<const Program> program_;
};

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_EXPRESSION_H_
