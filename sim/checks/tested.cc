// UNTESTED: the fault-free run gives a search nothing to test.

#include "absl/strings/str_cat.h"
#include "sim/checks/check.h"

namespace reckon::sim {

void CheckTested(const Evidence& evidence, CheckResults& results) {
  const Trace& trace = evidence.trace();
  const Scenario& scenario = evidence.scenario();
  if (!evidence.is_fault_free() || trace.panic ||
      trace.steps.size() < scenario.steps.size())
    return;
  if (!trace.acted) {
    results.Add(Finding::Of(
        Check::kUntested, {"no-controller"},
        "this search tested nothing: no controller ever reconciled or wrote. "
        "Does the scenario make an object that it watches?"));
  }
  for (const Assertion& expectation : scenario.expectations) {
    if (!trace.at_rest || !expectation.each || !expectation.only.name.empty() ||
        HasSubjects(expectation, *trace.at_rest, evidence.engine))
      continue;
    results.Add(
        Finding::Of(Check::kUntested, {expectation.name},
                    absl::StrCat("the expectation ", expectation.name,
                                 " tested nothing: there is no ",
                                 expectation.each->kind, " at the end")));
  }
}

}  // namespace reckon::sim
