// END: a controller that acts on a schedule has stopped. A fault may cost the
// turns that it overlaps, but not every later one.

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "sim/checks/check.h"
#include "sim/checks/excuses.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

// A resource that is written, and the object whose reconciles write it.
using Work = std::pair<std::string, ObjectKey>;

// The controllers' writes since the step before that rest.
std::map<Work, std::vector<const Effect*>> WritesBefore(const Trace& trace,
                                                        const Rest& rest) {
  const uint64_t start =
      rest.steps == 0 ? 0 : trace.steps[rest.steps - 1].sequence;
  std::map<Work, std::vector<const Effect*>> writes;
  for (const Effect& effect : trace.effects) {
    const Change& change = effect.change;
    if (change.sequence < start || change.sequence > rest.sequence ||
        !effect.author.is_controller() || IsBookkeeping(change.key.resource))
      continue;
    const ObjectKey* parent = ParentOf(trace, effect);
    writes[{change.key.resource, parent != nullptr ? *parent : ObjectKey()}]
        .push_back(&effect);
  }
  return writes;
}

// When the last fault before that rest can no longer hold a controller back.
absl::Time Undisturbed(const Trace& trace, const Rest& rest) {
  absl::Time last = absl::InfinitePast();
  for (const Departure& each : trace.departures) {
    if (each.sequence > rest.sequence) break;
    // After an outage, the next retry is about as far off as it was long.
    last = std::max(last, each.time + (each.kind == ChoiceKind::kOutage
                                           ? absl::Minutes(5)
                                           : absl::Minutes(1)));
  }
  return last;
}

absl::Duration LongestGap(const std::vector<const Effect*>& writes,
                          absl::Time end) {
  absl::Duration longest = end - writes.back()->time;
  for (size_t index = 1; index < writes.size(); ++index)
    longest = std::max(longest, writes[index]->time - writes[index - 1]->time);
  return longest;
}

}  // namespace

void CheckStoppedSchedule(const Evidence& evidence, CheckResults& results) {
  const Baseline& baseline = evidence.baseline;
  if (evidence.is_baseline() || baseline.period() == absl::ZeroDuration())
    return;
  const Trace& trace = evidence.trace();
  const RunView& fault_free = baseline.fault_free();
  for (const Rest& rest : evidence.run.rests()) {
    const Rest* same = fault_free.RestAfter(rest.steps);
    if (same == nullptr) continue;
    Excuses excuses;
    excuses.AddDivergent(evidence.scenario(),
                         {evidence.run, rest, fault_free, *same});
    auto ours = WritesBefore(trace, rest);
    for (const auto& [work, theirs] : WritesBefore(fault_free.trace(), *same)) {
      const absl::Duration gap = std::max(
          baseline.period(), LongestGap(theirs, fault_free.TimeOf(*same)));
      // Timers drift, so two turns can be missing from a shorter span.
      const absl::Time since = evidence.run.TimeOf(rest) - gap * 5 / 2;
      const bool recurs =
          theirs.back()->time - theirs.front()->time >= gap * 5 / 2;
      const std::vector<const Effect*>& writes = ours[work];
      const Effect& missed = *theirs.back();
      if (!recurs || since < Undisturbed(trace, rest) ||
          (!writes.empty() && writes.back()->time > since) ||
          !excuses.ReasonFor(fault_free, missed.change.key).empty())
        continue;
      const ObjectKey& subject =
          work.second != ObjectKey() ? work.second : missed.change.key;
      Finding& finding = results.Add(Finding::Of(
          Check::kEnd, {work.first, "schedule-stopped"},
          absl::StrCat(missed.author.actor, " stops writing ", work.first,
                       " for ", NameIn(trace, subject), " ",
                       evidence.run.When(rest),
                       ", but goes on in the fault-free run, at least every ",
                       absl::FormatDuration(absl::Ceil(gap, absl::Seconds(1)))),
          subject));
      finding.actor = missed.author.actor;
      finding.judged_at = rest.sequence;
    }
  }
}

}  // namespace reckon::sim
