// SETTLE: writes or errors go on after the faults have stopped, or a reconcile
// gives up.

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

Finding Restlessness(const Trace& trace) {
  constexpr size_t kWindow = 50;
  std::map<ObjectKey, size_t> writes;
  const Exchange* busiest = nullptr;
  const uint64_t last_reconciles =
      trace.reconciles.size() < kWindow
          ? 0
          : trace.reconciles[trace.reconciles.size() - kWindow].sequence;
  for (const Exchange& exchange : trace.exchanges) {
    if (exchange.sequence < last_reconciles || !exchange.changed ||
        exchange.author.origin.role == Role::kBuiltIn)
      continue;
    if (++writes[exchange.key] >= (busiest ? writes[busiest->key] : 0)) {
      busiest = &exchange;
    }
  }
  if (busiest == nullptr) {
    return {"SETTLE/busy", "the system never becomes idle"};
  }
  return {absl::StrCat("SETTLE/", busiest->key.resource, "/writes"),
          absl::StrCat(busiest->author.actor, " never stops writing ",
                       NameIn(trace, busiest->key),
                       busiest->phase == Phase::kResync
                           ? ", once a request takes a second"
                           : ""),
          busiest->key, busiest->sequence};
}

bool GaveUp(const ReconcileRecord& reconcile) {
  return reconcile.outcome && reconcile.outcome->terminal &&
         !reconcile.outcome->error.empty();
}

// Whether the fault-free run has a terminal error that may account for this
// one. Which of several objects or handlers meets it can depend on the order.
bool IsExpected(const ReconcileRecord& failed, const Trace& plain) {
  return std::any_of(plain.reconciles.begin(), plain.reconciles.end(),
                     [&](const ReconcileRecord& each) {
                       return GaveUp(each) && (each.actor == failed.actor ||
                                               each.key == failed.key);
                     });
}

}  // namespace

void CheckSettle(const Evidence& evidence, Findings& findings) {
  // Fewer failures in a row may be all that a short quiet period had time for.
  constexpr int kFailuresInARow = 3;
  const Trace& trace = evidence.trace;
  if (trace.restless) findings.push_back(Restlessness(trace));
  if (!trace.at_rest) return;
  struct Streak {
    int failures = 0;
    const ReconcileRecord* last = nullptr;
  };
  std::map<std::pair<std::string, ObjectKey>, Streak> streaks;
  for (const ReconcileRecord& reconcile : trace.reconciles) {
    if (reconcile.phase != Phase::kScenario || reconcile.trusted ||
        !reconcile.outcome || !trace.running.contains(reconcile.instance)) {
      continue;
    }
    Streak& streak = streaks[{reconcile.actor, reconcile.key}];
    const bool retried =
        !reconcile.outcome->error.empty() && !reconcile.outcome->terminal;
    streak = {retried ? streak.failures + 1 : 0, &reconcile};
  }
  for (const auto& [what, streak] : streaks) {
    if (streak.failures < kFailuresInARow) continue;
    findings.push_back({absl::StrCat("SETTLE/", what.first, "/errors"),
                        absl::StrCat(what.first, " never stops failing on ",
                                     NameIn(trace, what.second), ": ",
                                     streak.last->outcome->error),
                        what.second, streak.last->sequence});
  }
}

// Refusing a spec for good may be intended, so in the fault-free run it is only
// advice. Giving up on a spec that the fault-free run accepts never is.
void CheckGaveUp(const Evidence& evidence, Findings& findings) {
  const Trace& trace = evidence.trace;
  // After an early step a controller may rightly refuse a state in between.
  if (!evidence.IsComparable() || evidence.HasEarlyStep()) return;
  std::map<std::pair<std::string, ObjectKey>, const ReconcileRecord*> latest;
  for (const ReconcileRecord& reconcile : trace.reconciles) {
    if (reconcile.phase == Phase::kScenario && !reconcile.trusted &&
        reconcile.outcome) {
      latest[{reconcile.actor, reconcile.key}] = &reconcile;
    }
  }
  for (const auto& [what, reconcile] : latest) {
    if (!GaveUp(*reconcile)) continue;
    const auto& [actor, key] = what;
    const bool advice = evidence.is_plain();
    if (!advice && (trace.at_rest->Get(key).is_null() ||
                    IsExpected(*reconcile, evidence.plain))) {
      continue;
    }
    findings.push_back(
        {absl::StrCat("SETTLE/", actor, "/gave-up"),
         absl::StrCat(actor, " failed for good on ", NameIn(trace, key),
                      advice ? "" : ", which it handles in the fault-free run",
                      ": ", reconcile->outcome->error),
         key, reconcile->sequence, advice});
  }
}

}  // namespace reckon::sim
