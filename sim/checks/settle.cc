// SETTLE: writes or errors go on after the faults have stopped, or a reconcile
// gives up.

#include <algorithm>
#include <map>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

using Work =
    std::pair<std::string, ObjectKey>;  // An actor, and what it reconciles.

Finding FindingFor(const RunView& run, const Loop& loop) {
  const Trace& trace = run.trace();
  std::map<ObjectKey, size_t> writes;  // By identity.
  const Effect* busiest = nullptr;
  size_t most = 0;
  for (const Effect* effect : EffectsInLoop(trace, loop)) {
    const size_t count = ++writes[run.aliases().IdentityOf(effect->change.key)];
    if (effect->author.origin.role == Role::kBuiltIn || count < most) continue;
    busiest = effect;
    most = count;
  }
  if (busiest == nullptr)
    return Finding::Of(Check::kSettle, {"busy"},
                       "the system never becomes idle", {}, loop.sequence);
  const Change& change = busiest->change;
  Finding finding =
      Finding::Of(Check::kSettle, {change.key.resource, "writes"},
                  absl::StrCat(busiest->author.actor, " never stops writing ",
                               NameIn(trace, change.key),
                               loop.phase == Phase::kResync
                                   ? ", once a request takes a second"
                                   : ""),
                  change.key, change.sequence);
  finding.actor = busiest->author.actor;
  return finding;
}

bool GaveUp(const ReconcileRecord& reconcile) {
  return reconcile.outcome && reconcile.outcome->terminal &&
         !reconcile.outcome->error.empty();
}

// Whether the fault-free run has a terminal error that may account for this
// one. Which of several objects or handlers meets it can depend on the order.
bool IsExpected(const ReconcileRecord& failed, const Trace& fault_free) {
  return absl::c_any_of(
      fault_free.reconciles, [&](const ReconcileRecord& each) {
        return GaveUp(each) &&
               (each.actor == failed.actor || each.key == failed.key);
      });
}

// The last try at each piece of work that is being retried without end.
std::map<Work, const ReconcileRecord*> FailingAt(const Trace& trace,
                                                 const Rest& rest) {
  // Fewer failures in a row may be all that a short quiet period had time for.
  constexpr int kFailuresInARow = 3;
  std::map<Work, int> streaks;
  std::map<Work, const ReconcileRecord*> failing;
  for (const ReconcileRecord& reconcile : trace.reconciles) {
    if (reconcile.sequence > rest.sequence || reconcile.trusted ||
        !reconcile.outcome || !rest.running->contains(reconcile.instance))
      continue;
    const Work work = {reconcile.actor, reconcile.key};
    const bool retried =
        !reconcile.outcome->error.empty() && !reconcile.outcome->terminal;
    streaks[work] = retried ? streaks[work] + 1 : 0;
    if (streaks[work] >= kFailuresInARow) {
      failing[work] = &reconcile;
    } else {
      failing.erase(work);
    }
  }
  return failing;
}

// Whether the fault-free run fails there too, until a later step lets it
// succeed.
bool WaitsForLaterStep(const RunView& fault_free, size_t steps,
                       const Work& work) {
  const Rest* same = fault_free.RestAfter(steps);
  if (same == nullptr || !FailingAt(fault_free.trace(), *same).contains(work))
    return false;
  return absl::c_any_of(fault_free.rests(), [&](const Rest& later) {
    const Value& object = later.state->Get(work.second);
    return later.steps > steps &&
           !FailingAt(fault_free.trace(), later).contains(work) &&
           (work.second.resource.empty() ||
            (!object.is_null() && !IsDeleting(object)));
  });
}

}  // namespace

void CheckSettle(const Evidence& evidence, CheckResults& results) {
  const Trace& trace = evidence.trace();
  const RunView& fault_free = evidence.baseline.fault_free();
  // Where the fault-free run loops, the others are not given time to settle.
  const bool loops_anyway =
      !evidence.is_fault_free() &&
      absl::c_any_of(fault_free.trace().loops, [](const Loop& loop) {
        return loop.phase == Phase::kScenario;
      });
  if (!trace.loops.empty() && !loops_anyway) {
    const Loop& loop = trace.loops.front();
    if (loop.phase == Phase::kResync && EffectsInLoop(trace, loop).empty()) {
      results.skipped.insert({Check::kResync, "",
                              "its timers are always due while requests are "
                              "slow, so no restart was tried"});
    } else {
      results.Add(FindingFor(evidence.run, loop));
    }
  }
  if (!trace.loops.empty() && trace.loops.front().phase == Phase::kScenario) {
    results.skipped.insert({Check::kEnd, "",
                            "the system does not come to rest, so only "
                            "requests, invariants and churn are judged there"});
  }
  for (const Rest& rest : evidence.run.rests()) {
    for (const auto& [work, last] : FailingAt(trace, rest)) {
      const auto& [actor, key] = work;
      Finding& finding = results.Add(Finding::Of(
          Check::kSettle, {actor, "errors"},
          absl::StrCat(actor, " never stops failing on ", NameIn(trace, key),
                       rest.steps < evidence.scenario().steps.size()
                           ? " " + evidence.run.When(rest)
                           : "",
                       ": ", last->outcome.value_or(ReconcileOutcome()).error),
          key, last->sequence));
      finding.actor = actor;
      finding.judged_at = rest.sequence;
      if (WaitsForLaterStep(fault_free, rest.steps, work))
        finding.Soften("a later step lets it succeed");
    }
  }
}

// Refusing a spec for good may be intended, so in the fault-free run it is only
// a note. Giving up on a spec that the fault-free run accepts never is.
void CheckGaveUp(const Evidence& evidence, CheckResults& results) {
  const Trace& trace = evidence.trace();
  for (const Rest& rest : evidence.run.rests()) {
    // A controller may rightly refuse a state in between, or one that a webhook
    // would have.
    if (Suffered(trace, ChoiceKind::kEarlyStep, rest.sequence) ||
        Suffered(trace, ChoiceKind::kWebhookDown, rest.sequence))
      return;
    std::map<Work, const ReconcileRecord*> latest;
    for (const ReconcileRecord& reconcile : trace.reconciles) {
      if (reconcile.sequence < rest.sequence && !reconcile.trusted &&
          reconcile.outcome)
        latest[{reconcile.actor, reconcile.key}] = &reconcile;
    }
    for (const auto& [work, reconcile] : latest) {
      const auto& [actor, key] = work;
      const bool is_note = evidence.is_fault_free();
      if (!GaveUp(*reconcile) ||
          (!is_note &&
           (rest.state->Get(key).is_null() ||
            IsExpected(*reconcile, evidence.baseline.fault_free().trace()))))
        continue;
      Finding& finding = results.Add(Finding::Of(
          Check::kSettle, {actor, "gave-up"},
          absl::StrCat(
              actor, " failed for good on ", NameIn(trace, key),
              is_note ? "" : ", which it handles in the fault-free run", ": ",
              reconcile->outcome.value_or(ReconcileOutcome()).error),
          key, reconcile->sequence));
      finding.actor = actor;
      finding.judged_at = rest.sequence;
      if (is_note) finding.level = Level::kNote;
    }
  }
}

}  // namespace reckon::sim
