// RESYNC: at rest, a forced reconcile or a restart changes something.

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"
#include "sim/run/field_changes.h"

namespace reckon::sim {
namespace {

// What a change did that no heartbeat would; empty if there is nothing.
std::string Substance(const Change& change, const Scenario& scenario) {
  if (change.type == Change::Type::kAdded) return "created";
  if (change.type == Change::Type::kDeleted) return "deleted";
  for (const FieldChange& field : ChangedFields(
           WithoutIgnoredFinalizers(change.previous, scenario.ignored_fields),
           WithoutIgnoredFinalizers(change.object, scenario.ignored_fields))) {
    const bool heartbeat = IsTimestamp(field.before) &&
                           IsTimestamp(field.after) &&
                           !absl::EndsWith(field.path, ".lastTransitionTime");
    if (!heartbeat && !IsUnder(field.path, scenario.ignored_fields)) {
      return field.path;
    }
  }
  return "";
}

}  // namespace

void CheckResync(const Evidence& evidence, Findings& findings) {
  for (const Effect& effect : evidence.trace.effects) {
    const Change& change = effect.change;
    if (effect.phase == Phase::kScenario || !effect.author.is_controller() ||
        IsBookkeeping(change.key.resource)) {
      continue;
    }
    const std::string substance = Substance(change, evidence.scenario);
    if (substance.empty()) continue;
    const std::string object = NameIn(evidence.trace, change.key);
    findings.push_back(
        {absl::StrCat("RESYNC/", change.key.resource, "/", substance),
         absl::StrCat("the system was at rest, yet after a ",
                      effect.phase == Phase::kResync ? "resync " : "restart ",
                      effect.author.actor, " ",
                      change.type == Change::Type::kModified
                          ? absl::StrCat("changed ", substance, " of")
                          : substance,
                      " ", object),
         change.key, change.sequence});
  }
}

}  // namespace reckon::sim
