// INVARIANT and EXPECT: the scenario's own assertions.

#ifndef RECKON_SIM_CHECKS_ASSERTIONS_H_
#define RECKON_SIM_CHECKS_ASSERTIONS_H_

#include <map>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/engine.h"
#include "model/cel/expression.h"
#include "sim/checks/finding.h"
#include "sim/scenario.h"

namespace reckon::sim {

class Assertions {
 public:
  // An error names the rule that does not compile.
  static absl::StatusOr<Assertions> Compile(const Scenario& scenario);

  // How the assertion fails in this state of the engine's cluster, if it does.
  std::optional<Finding> Violation(Check check, const Assertion& assertion,
                                   const State& state,
                                   const Engine& engine) const;

 private:
  std::map<std::string, cel::Expression> rules_;  // By text.
};

// Whether the state has an object of the kind that its `each` names.
bool HasSubjects(const Assertion& assertion, const State& state,
                 const Engine& engine);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_ASSERTIONS_H_
