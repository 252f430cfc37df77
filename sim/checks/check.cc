#include "sim/checks/check.h"

#include <algorithm>
#include <tuple>

#include "absl/algorithm/container.h"
#include "engine/catalog.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

using CheckFunction = void (*)(const Evidence&, CheckResults&);

// Causes come before the effects that they may have.
constexpr CheckFunction kRegistry[] = {
    CheckForbidden,   CheckPanic,       CheckAssertions,      CheckLints,
    CheckDrift,       CheckSettle,      CheckStuck,           CheckLeak,
    CheckEnd,         CheckLostChanges, CheckStoppedSchedule, CheckRandomValues,
    CheckChurn,       CheckFresh,       CheckResync,          CheckGaveUp,
    CheckStatusLints, CheckNoEffect,    CheckTested};

void FillInSubject(const RunView& run, Finding& finding) {
  if (const Kind* kind = run.trace().catalog->FindStorage(finding.key.resource))
    finding.kind = kind->kind;
  if (finding.identity == ObjectKey())
    finding.identity = run.aliases().IdentityOf(finding.key);
  if (const auto ancestors = run.AncestorsOf(finding.key); !ancestors.empty())
    finding.parent = ancestors.front();
  const auto reconciles_it = [&](const ReconcileRecord& each) {
    return each.key == finding.key;
  };
  if (finding.parent == ObjectKey() &&
      absl::c_any_of(run.trace().reconciles, reconciles_it))
    finding.parent = finding.key;
  if (finding.judged_at == 0) finding.judged_at = finding.sequence;
}

// Some faults are real, but only where an operator is deployed in a certain
// way, or are beyond what most operators guard against.
absl::string_view WhyFaultMayExcuse(const Evidence& evidence,
                                    const Finding& finding) {
  if (finding.check == Check::kForbidden) return "";
  const auto suffered = [&](ChoiceKind kind) {
    const bool asked_for = evidence.scenario().faults &&
                           evidence.scenario().faults->contains(kind);
    return !asked_for &&
           Suffered(evidence.trace(), kind,
                    finding.judged_at == 0 ? UINT64_MAX : finding.judged_at);
  };
  if (suffered(ChoiceKind::kOverlap))
    return "two replicas ran at once; if it runs under leader election, name "
           "it in the scenario's `election`";
  if (finding.check == Check::kPanic || finding.check == Check::kInvariant)
    return "";
  // A driver reports under this name what its framework has left undone. That
  // is real, but no bug in the operator's own code.
  constexpr char kFrameworkActor[] = "framework";
  for (const ReconcileRecord& each : evidence.trace().reconciles) {
    if (each.actor == kFrameworkActor && each.outcome &&
        !each.outcome->error.empty() && !evidence.is_fault_free() &&
        (finding.judged_at == 0 || each.sequence < finding.judged_at))
      return each.outcome->error;
  }
  if (suffered(ChoiceKind::kLateCrd))
    return "a CRD came after it started, which it may not mean to notice";
  const bool whole_object =
      finding.field.empty() &&
      (finding.check == Check::kEnd || HoldsData(finding.key.resource));
  if (suffered(ChoiceKind::kLateWrite) && !whole_object)
    return "a write landed after its timeout, which only a precondition can "
           "guard against";
  return "";
}

}  // namespace

CheckResults RunChecks(const Evidence& evidence) {
  CheckResults results;
  for (const CheckFunction check : kRegistry) check(evidence, results);
  Findings& findings = results.findings;
  for (Finding& finding : findings) {
    FillInSubject(evidence.run, finding);
    finding.Soften(WhyFaultMayExcuse(evidence, finding));
  }
  ApplyWhatIsOwed(evidence, findings);
  static_assert(
      AreConsecutive({Level::kFailure, Level::kWarning, Level::kNote}));
  absl::c_stable_sort(findings, [](const Finding& a, const Finding& b) {
    return a.level < b.level;
  });
  std::set<std::tuple<std::string, ObjectKey, std::string>> seen;
  std::erase_if(findings, [&](const Finding& each) {
    return !seen.insert({each.name, each.identity, each.field}).second;
  });
  return results;
}

}  // namespace reckon::sim
