// END: the settled state differs from that of the fault-free run.

#include "sim/checks/check.h"
#include "sim/checks/end_state.h"

namespace reckon::sim {

void CheckEnd(const Evidence& evidence, Findings& findings) {
  // A run with no choice counts too: its seed may decide the order of a map.
  if (&evidence.trace == &evidence.plain || !evidence.IsComparable()) return;
  const auto differences_from = [&](const Trace& other) {
    return Differences(evidence.trace, other, evidence.scenario,
                       evidence.noise);
  };
  const std::vector<StateDifference> differences =
      differences_from(evidence.plain);
  if (differences.empty()) return;
  // A controller that missed the specs in between may rightly end as one that
  // saw only the last. So a difference must stand against both.
  std::vector<StateDifference> from_fresh;
  if (evidence.fresh != nullptr) from_fresh = differences_from(*evidence.fresh);
  for (const StateDifference& difference : differences) {
    bool stands = evidence.fresh == nullptr;
    for (const StateDifference& other : from_fresh) {
      stands |= other.kind == difference.kind &&
                other.path == difference.path &&
                other.key.resource == difference.key.resource;
    }
    // How many claims a model leaves behind depends on the specs that it saw.
    if (!stands || (difference.modelled &&
                    difference.kind == StateDifference::Kind::kMissing)) {
      continue;
    }
    findings.push_back(
        FindingFor(difference, evidence.trace, "END", "in the fault-free run"));
  }
}

}  // namespace reckon::sim
