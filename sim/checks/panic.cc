// PANIC: a controller throws, dies or never returns.

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"
#include "sim/run/fault_times.h"

namespace reckon::sim {
namespace {

Finding FindingFor(const Trace& trace, const Panic& panic) {
  Finding finding = Finding::Of(
      Check::kPanic, {panic.actor},
      absl::StrCat(
          panic.actor,
          panic.key.name.empty()
              ? ""
              : absl::StrCat(", reconciling ", NameIn(trace, panic.key), ","),
          " ", panic.message),
      panic.key, panic.sequence);
  finding.actor = panic.actor;
  // Its function tells it from others. A frame is "function (file:line)".
  finding.field = panic.stack.substr(
      0, std::min(panic.stack.find(" ("), panic.stack.find('\n')));
  return finding;
}

// As a manager does whose caches never fill. Go's runtime names the panics that
// no code asked for.
bool GivesUpInOutage(const Trace& trace, const Panic& panic) {
  // Another fault may have come while it lasted.
  const bool ends_in_outage =
      absl::c_any_of(trace.departures, [&](const Departure& each) {
        return each.kind == ChoiceKind::kOutage &&
               trace.departures.back().time <= each.time + FaultTimes().outage;
      });
  return panic.key.name.empty() && ends_in_outage &&
         absl::StartsWith(panic.message, "panic: ") &&
         !absl::StrContains(panic.message, "runtime error");
}

// A periodic reconcile that sleeps may be under way whenever the run ends. Its
// earlier passes show how long it takes.
bool IsOnTime(const Trace& trace, const ReconcileRecord& open) {
  return std::any_of(trace.reconciles.begin(), trace.reconciles.end(),
                     [&](const ReconcileRecord& each) {
                       return each.outcome && each.actor == open.actor &&
                              each.key == open.key &&
                              trace.rested - open.began <=
                                  2 * (each.ended - each.began);
                     });
}

}  // namespace

void CheckPanic(const Evidence& evidence, CheckResults& results) {
  // In a run that never rests, a reconcile this long is the reason why.
  constexpr uint64_t kEndlessRequests = 400;
  const Trace& trace = evidence.trace();
  if (trace.panic) {
    Finding& finding = results.Add(FindingFor(trace, *trace.panic));
    if (GivesUpInOutage(trace, *trace.panic))
      finding.Soften("it may mean to exit and be restarted during an outage");
    return;
  }
  for (const ReconcileRecord& reconcile : trace.reconciles) {
    if (reconcile.outcome || !trace.running.contains(reconcile.instance))
      continue;
    const bool waits = trace.at_rest && reconcile.phase == Phase::kScenario &&
                       !IsOnTime(trace, reconcile);
    if (waits ||
        (!trace.loops.empty() && reconcile.requests >= kEndlessRequests)) {
      results.Add(FindingFor(trace, {reconcile.actor, reconcile.key,
                                     "never returned", reconcile.sequence}));
    }
  }
}

}  // namespace reckon::sim
