// END: a step makes the fault-free run replace an object, stamp it anew, or run
// one that then goes, and this run does not. The two states then look alike.

#include <map>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/checks/check.h"
#include "sim/checks/excuses.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

// What one run did in answer to one step.
struct Span {
  bool Holds(const Effect& effect) const {
    return from.sequence < effect.change.sequence &&
           effect.change.sequence < to.sequence;
  }

  const RunView& run;
  const Rest& from;
  const Rest& to;
};

// One of the objects of that identity, if all that there were are still there.
std::optional<ObjectKey> Unreplaced(const Span& span,
                                    const ObjectKey& identity) {
  std::optional<ObjectKey> found;
  bool all = true;
  span.from.state->ForEach(identity.resource, "", [&](const Value& object) {
    const ObjectKey key = {identity.resource, std::string(NamespaceOf(object)),
                           std::string(NameOf(object))};
    if (span.run.aliases().IdentityOf(key) != identity) return;
    all &= UidOf(span.to.state->Get(key)) == UidOf(object) &&
           !IsDeleting(span.to.state->Get(key));
    found = key;
  });
  return all ? found : std::nullopt;
}

bool IsMadeAgain(const Span& span, const ObjectKey& identity) {
  return absl::c_any_of(span.run.trace().effects, [&](const Effect& effect) {
    const Change& change = effect.change;
    return span.Holds(effect) && change.type == Change::Type::kAdded &&
           span.run.aliases().IdentityOf(change.key) == identity &&
           UidOf(span.to.state->Get(change.key)) == UidOf(change.object);
  });
}

bool IsEverMade(const Span& span, const ObjectKey& identity) {
  return absl::c_any_of(span.run.trace().effects, [&](const Effect& effect) {
    return span.Holds(effect) && effect.change.type == Change::Type::kAdded &&
           span.run.aliases().IdentityOf(effect.change.key) == identity;
  });
}

// Whether it only puts back what a foreground deletion has just taken.
bool IsRebuilt(const Span& span, const Effect& effect) {
  const ObjectKey& key = effect.change.key;
  return span.run.CountLike(*span.from.state,
                            span.run.aliases().IdentityOf(key)) > 0 &&
         absl::c_any_of(span.run.AncestorsOf(key), [&](const ObjectKey& owner) {
           const Value& object = effect.after.Get(owner);
           return object.is_null() || IsDeleting(object);
         });
}

bool Changes(const Span& span, const ObjectKey& key, const std::string& field) {
  return absl::c_any_of(
      ChangedFields(span.from.state->Get(key), span.to.state->Get(key),
                    SchemaIn(span.run.trace(), key)),
      [&](const FieldChange& each) { return each.field == field; });
}

void CheckStep(const Baseline& baseline, const Excuses& excuses,
               const Span& ours, const Span& theirs, CheckResults& results) {
  const Trace& trace = ours.run.trace();
  const auto add = [&](const Effect& lost, const ObjectKey& key,
                       absl::string_view cause,
                       absl::string_view what) -> Finding& {
    Finding& finding = results.Add(Finding::Of(
        Check::kEnd, {key.resource, cause},
        absl::StrCat("step ", ours.to.steps, " makes ", lost.author.actor, " ",
                     what, " ", NameIn(trace, key),
                     " in the fault-free run, but not in this one"),
        key));
    finding.judged_at = ours.to.sequence;
    finding.actor = lost.author.actor;
    return finding;
  };
  for (const Effect& effect : theirs.run.trace().effects) {
    const Change& change = effect.change;
    if (!theirs.Holds(effect) || !effect.author.is_controller() ||
        IsBookkeeping(change.key.resource) ||
        baseline.IsPeriodic({change.key.resource, ""}))
      continue;
    if (const std::string reason = excuses.ReasonFor(theirs.run, change.key);
        !reason.empty()) {
      results.skipped.insert(
          {Check::kEnd,
           NameIn(trace, theirs.run.aliases().IdentityOf(change.key)), reason});
      continue;
    }
    if (change.type == Change::Type::kAdded &&
        UidOf(theirs.to.state->Get(change.key)) != UidOf(change.object) &&
        !IsEverMade(ours, theirs.run.aliases().IdentityOf(change.key)) &&
        !IsRebuilt(theirs, effect)) {
      Finding& finding = add(effect, change.key, "never-made", "create");
      finding.identity = theirs.run.aliases().IdentityOf(change.key);
      if (change.key.resource != "jobs.batch" && change.key.resource != "pods")
        finding.Soften("it is soon removed, and may not always be needed");
    }
    if (UidOf(theirs.from.state->Get(change.key)) != UidOf(change.object))
      continue;
    if (BeginsDeletion(change)) {
      const ObjectKey identity = theirs.run.aliases().IdentityOf(change.key);
      if (const auto kept = Unreplaced(ours, identity);
          kept && IsMadeAgain(theirs, identity) &&
          // Otherwise it may already have been what the step asks for.
          ours.run.NormalFormOf(*kept, ours.from)["spec"] ==
              theirs.run.NormalFormOf(change.key, theirs.from)["spec"])
        add(effect, *kept, "not-replaced", "replace");
      continue;
    }
    const Value& object = ours.from.state->Get(change.key);
    if (object.is_null() ||
        UidOf(ours.to.state->Get(change.key)) != UidOf(object))
      continue;
    for (const FieldChange& field : theirs.run.FieldsOf(effect)) {
      const Place place = {change.key.resource, field.field};
      // Any other value shows in the comparison of the two states. An object's
      // own metadata and status may well say when it was last looked at.
      const bool is_stamp =
          !field.before.is_null() &&
          (IsTimestamp(field.after) || baseline.noise().fields.contains(place));
      if (!is_stamp || IsUnder(field.field, "status") ||
          IsUnder(field.field, "metadata") || baseline.IsPeriodic(place) ||
          baseline.ignored().Covers(object, field.path) ||
          !Changes(theirs, change.key, field.field) ||
          Changes(ours, change.key, field.field))
        continue;
      Finding& finding = add(effect, change.key, field.field,
                             absl::StrCat("change ", field.field, " of"));
      finding.path = field.path;
      finding.field = field.field;
    }
  }
}

}  // namespace

void CheckLostChanges(const Evidence& evidence, CheckResults& results) {
  if (evidence.is_baseline()) return;
  const RunView& fault_free = evidence.baseline.fault_free();
  for (const Rest& to : evidence.run.rests()) {
    if (to.steps == 0 || evidence.run.MayMissSpecs(to)) continue;
    const Rest* from = evidence.run.RestAfter(to.steps - 1);
    const Rest* their_from = fault_free.RestAfter(to.steps - 1);
    const Rest* their_to = fault_free.RestAfter(to.steps);
    if (from == nullptr || their_from == nullptr || their_to == nullptr ||
        Suffered(evidence.trace(), ChoiceKind::kWebhookDown, to.sequence))
      continue;
    Excuses excuses;
    if (LostPods(evidence.trace(), to.sequence)) {
      const Comparison runs = {evidence.run, to, fault_free, *their_to};
      excuses.AddStalled(runs, runs.Differences());
    }
    CheckStep(evidence.baseline, excuses, {evidence.run, *from, to},
              {fault_free, *their_from, *their_to}, results);
  }
}

}  // namespace reckon::sim
