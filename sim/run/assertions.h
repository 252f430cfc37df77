// Evaluates a scenario's own assertions, and the conditions of its steps.

#ifndef RECKON_SIM_RUN_ASSERTIONS_H_
#define RECKON_SIM_RUN_ASSERTIONS_H_

#include <map>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/engine.h"
#include "model/cel/expression.h"
#include "sim/scenario.h"

namespace reckon::sim {

struct Violation {
  // Finishes the sentence "the assertion ...".
  std::string words;
  ObjectKey key;
};

class Assertions {
 public:
  // An error names the rule that does not compile.
  static absl::StatusOr<Assertions> Compile(const Scenario& scenario);

  // How the assertion fails in this state of the engine's cluster, if it does.
  // A rule that has `oldObject` is asked only of the objects that `before` has
  // otherwise.
  std::optional<Violation> Test(const Assertion& assertion, const State& state,
                                const Engine& engine,
                                const State* before = nullptr) const;
  // Whether it holds, and not for want of objects.
  bool IsMet(const Assertion& condition, const State& state,
             const Engine& engine) const;

 private:
  absl::Status Add(const Assertion& assertion, bool is_invariant);

  std::map<std::string, cel::Expression> rules_;  // By text.
};

// Whether the state has an object of the kind that its `each` names.
bool HasSubjects(const Assertion& assertion, const State& state,
                 const Engine& engine);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_ASSERTIONS_H_
