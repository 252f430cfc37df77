// RESYNC: at rest, a forced reconcile or a restart changes something.

#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

// The first field that no heartbeat would change.
const FieldChange* FirstRealChange(const Evidence& evidence,
                                   const Effect& effect) {
  for (const FieldChange& field : evidence.run.FieldsOf(effect)) {
    const bool heartbeat = IsTimestamp(field.before) &&
                           IsTimestamp(field.after) &&
                           !absl::EndsWith(field.field, ".lastTransitionTime");
    if (!heartbeat &&
        !evidence.baseline.ignored().Covers(effect.change.object, field.path))
      return &field;
  }
  return nullptr;
}

// Whether a schedule's next turn may have come. The fault-free run rests early
// in a cycle, but a fault can shift the cycles.
bool MayBeDue(const Evidence& evidence, const Place& place) {
  return !evidence.is_fault_free() && evidence.baseline.IsPeriodic(place);
}

}  // namespace

void CheckResync(const Evidence& evidence, CheckResults& results) {
  const Trace& trace = evidence.trace();
  const absl::Duration period = evidence.baseline.period();
  for (const Effect& effect : trace.effects) {
    const Change& change = effect.change;
    if (effect.phase == Phase::kScenario || !effect.author.is_controller() ||
        IsBookkeeping(change.key.resource))
      continue;
    const bool modified = change.type == Change::Type::kModified;
    const FieldChange* field =
        modified ? FirstRealChange(evidence, effect) : nullptr;
    if (modified && field == nullptr) continue;
    const Place place = {change.key.resource, modified ? field->field : ""};
    if (MayBeDue(evidence, place) ||
        (evidence.baseline.IsPeriodic(place) &&
         effect.time - trace.rested > period / 2)) {
      results.skipped.insert(
          {Check::kResync, NameIn(trace, {place.first}),
           "it changes on a schedule, and a turn may be due"});
      continue;
    }
    const std::string cause = modified ? field->field
                              : change.type == Change::Type::kAdded ? "created"
                                                                    : "deleted";
    Finding& finding = results.Add(Finding::Of(
        Check::kResync, {change.key.resource, cause},
        absl::StrCat("the system was at rest ",
                     evidence.run.When(evidence.run.rests().back()),
                     ", yet after a ",
                     effect.phase == Phase::kResync ? "resync " : "restart ",
                     effect.author.actor, " ",
                     modified ? absl::StrCat("changed ", cause, " of") : cause,
                     " ", NameIn(trace, change.key)),
        change.key, change.sequence));
    finding.actor = effect.author.actor;
    if (!modified) continue;
    finding.path = field->path;
    finding.field = field->field;
  }
}

}  // namespace reckon::sim
