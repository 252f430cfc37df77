// INVARIANT and EXPECT: one of the scenario's own assertions fails.

#include <optional>

#include "sim/checks/check.h"

namespace reckon::sim {

void CheckAssertions(const Evidence& evidence, CheckResults& results) {
  const Trace& trace = evidence.trace();
  const auto fails = [&](Check check, const Assertion& assertion,
                         const State& state, uint64_t sequence) {
    std::optional<Finding> finding =
        evidence.assertions.Violation(check, assertion, state, evidence.engine);
    if (!finding) return false;
    finding->sequence = check == Check::kInvariant ? sequence : 0;
    finding->judged_at = sequence;
    results.Add(*std::move(finding));
    return true;
  };
  for (const Assertion& invariant : evidence.scenario().invariants) {
    if (fails(Check::kInvariant, invariant, trace.start, 0)) continue;
    for (const Effect& effect : trace.effects) {
      if (fails(Check::kInvariant, invariant, effect.after,
                effect.change.sequence))
        break;
    }
  }
  if (!trace.at_rest || trace.steps.size() < evidence.scenario().steps.size())
    return;
  for (const Assertion& expectation : evidence.scenario().expectations) {
    fails(Check::kExpect, expectation, *trace.at_rest, trace.rest_sequence);
  }
}

}  // namespace reckon::sim
