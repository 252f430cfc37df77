// FRESH: the fault-free run ends otherwise than one that saw only the final
// specs. END holds every other run to the fault-free one.

#include "sim/checks/check.h"
#include "sim/checks/end_state.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

// Whether the user changes or deletes anything, so that there is a history.
bool HasHistory(const Trace& trace) {
  for (const Effect& effect : trace.effects) {
    if (effect.author.origin.role == Role::kUser &&
        effect.change.type != Change::Type::kAdded) {
      return true;
    }
  }
  return false;
}

// Whether the object was made for a parent that is gone, which LEAK judges.
bool OutlivesParent(const Trace& trace, const ObjectKey& key) {
  for (const Effect& effect : trace.effects) {
    const ObjectKey* parent = ParentOf(trace, effect);
    if (effect.change.type == Change::Type::kAdded &&
        effect.change.key == key && parent != nullptr &&
        trace.at_rest->Get(*parent).is_null()) {
      return true;
    }
  }
  return false;
}

}  // namespace

void CheckFresh(const Evidence& evidence, Findings& findings) {
  const Trace& trace = evidence.trace;
  if (!evidence.is_plain() || !trace.at_rest || evidence.fresh == nullptr ||
      !HasHistory(trace)) {
    return;
  }
  for (const StateDifference& difference :
       Differences(trace, *evidence.fresh, evidence.scenario, evidence.noise)) {
    // A StatefulSet keeps its claims by design.
    if (difference.kind == StateDifference::Kind::kExtra &&
        (difference.modelled || OutlivesParent(trace, difference.key))) {
      continue;
    }
    findings.push_back(FindingFor(difference, trace, "FRESH",
                                  "when only the final spec is applied"));
  }
}

}  // namespace reckon::sim
