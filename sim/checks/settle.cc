// SETTLE: writes or errors go on after the faults have stopped.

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
    if (exchange.sequence < last_reconciles || !exchange.changed) continue;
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
        !reconcile.outcome || !trace.living.contains(reconcile.life)) {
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

}  // namespace reckon::sim
