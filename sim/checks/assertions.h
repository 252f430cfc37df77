// INVARIANT and EXPECT: the scenario's own assertions.

#ifndef RECKON_SIM_CHECKS_ASSERTIONS_H_
#define RECKON_SIM_CHECKS_ASSERTIONS_H_

#include <map>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/engine.h"
#include "model/cel/expression.h"
#include "sim/checks/check.h"

namespace reckon::sim {

class Assertions {
 public:
  // An error names the rule that does not compile.
  static absl::StatusOr<Assertions> Compile(const Scenario& scenario);

  // `engine` is the run's.
  void Check(const Scenario& scenario, const Trace& trace, const Engine& engine,
             Findings& findings) const;

 private:
  // Why the assertion fails in this state, if it does.
  std::optional<Finding> Violation(const Assertion& assertion,
                                   const State& state,
                                   const Engine& engine) const;

  std::map<std::string, cel::Expression> rules_;  // By text.
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_ASSERTIONS_H_
