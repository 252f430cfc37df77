// CHURN: an object is created or deleted more often than in the fault-free run.

#include <map>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/actor_names.h"
#include "model/object.h"
#include "sim/checks/check.h"
#include "sim/checks/excuses.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

struct Tally {
  int count = 0;
  // The last one that a controller made, if any.
  const Effect* by_controller = nullptr;
};
// By identity, and by whether they are deletes.
using Tallies = std::map<std::pair<ObjectKey, bool>, Tally>;

// A run up to an event.
struct Prefix {
  const RunView& run;
  const State& state;
  uint64_t end;
};

bool IsGoing(const Value& object) {
  return object.is_null() || IsDeleting(object);
}

// Any controller with a cache makes these, and they do no harm once removed:
// an object for a parent that has just gone, for a spec in an old view, or by
// each of two replicas.
bool IsUnavoidable(const Prefix& prefix, const Effect& creation) {
  const Trace& trace = prefix.run.trace();
  const Change& change = creation.change;
  if (!creation.author.is_controller() ||
      UidOf(prefix.state.Get(change.key)) == UidOf(change.object))
    return false;
  for (const Value& reference : OwnerReferencesOf(change.object).items()) {
    if (IsGoing(OwnerIn(creation.after, trace, change.key, reference)))
      return true;
  }
  const ObjectKey* parent = ParentOf(trace, creation);
  return creation.author.origin.stale_view ||
         Suffered(trace, ChoiceKind::kOverlap, change.sequence) ||
         (parent != nullptr && IsGoing(creation.after.Get(*parent)));
}

// The UIDs of the objects that do not count.
std::set<absl::string_view> Excused(const Prefix& prefix) {
  std::set<absl::string_view> excused;
  std::map<absl::string_view, uint64_t> made_in;
  for (const Effect& effect : prefix.run.trace().effects) {
    const absl::string_view uid = UidOf(effect.change.object);
    if (effect.change.type == Change::Type::kAdded) {
      made_in[uid] = effect.author.reconcile;
      if (IsUnavoidable(prefix, effect)) excused.insert(uid);
    } else if (BeginsDeletion(effect.change) && effect.author.reconcile != 0 &&
               made_in[uid] == effect.author.reconcile) {
      excused.insert(uid);  // The reconcile that made it took it back.
    }
  }
  return excused;
}

// Whether the user edits something both before that change and after it.
bool IsBetweenEdits(const Prefix& prefix, const Effect& effect) {
  bool before = false;
  bool after = false;
  for (const StepRecord& step : prefix.run.trace().steps) {
    if (step.accepted && !step.created)
      (step.sequence < effect.change.sequence ? before : after) = true;
  }
  return before && after;
}

Tallies Count(const Prefix& prefix,
              const std::set<absl::string_view>& excused) {
  Tallies tallies;
  // The Pods that a fault took, and what was collected after them.
  std::set<absl::string_view> lost;
  for (const Effect& effect : prefix.run.trace().effects) {
    const Change& change = effect.change;
    const bool deletes = BeginsDeletion(change);
    if (change.sequence >= prefix.end || !effect.material ||
        (change.type != Change::Type::kAdded && !deletes) ||
        excused.contains(UidOf(change.object)))
      continue;
    const ObjectKey identity = prefix.run.aliases().IdentityOf(change.key);
    const bool goes_with_lost =
        deletes && effect.author.origin.role == Role::kBuiltIn &&
        absl::c_any_of(OwnerReferencesOf(change.previous).items(),
                       [&](const Value& owner) {
                         return lost.contains(owner["uid"].as_string());
                       });
    if (effect.author.actor == kNodeActor || goes_with_lost) {
      lost.insert(UidOf(change.object));
      // What a fault takes away is made again. Between two edits it may come
      // back with a spec that it would have skipped, and be replaced once more.
      const int replacements = IsBetweenEdits(prefix, effect) ? 1 : 0;
      tallies[{identity, false}].count -= 1 + replacements;
      tallies[{identity, true}].count -= replacements;
      continue;
    }
    Tally& tally = tallies[{identity, deletes}];
    ++tally.count;
    if (effect.author.is_controller()) tally.by_controller = &effect;
  }
  return tallies;
}

int TotalOf(const Tallies& tallies, const std::string& resource, bool deletes) {
  int total = 0;
  for (const auto& [what, tally] : tallies) {
    if (what.first.resource == resource && what.second == deletes)
      total += tally.count;
  }
  return total;
}

// Whether a write that landed late made one of them, which no controller can
// prevent and a correct one takes back.
bool WasMadeLate(const Prefix& prefix, const ObjectKey& identity) {
  const Trace& trace = prefix.run.trace();
  return absl::c_any_of(trace.effects, [&](const Effect& effect) {
    return IsLateCreate(trace, effect.change) &&
           prefix.run.aliases().IdentityOf(effect.change.key) == identity;
  });
}

// Whether it is made and removed before the user's first step, outside any
// reconcile.
bool IsPartOfStarting(const Prefix& prefix, const ObjectKey& identity) {
  const Trace& trace = prefix.run.trace();
  const Effect* last = nullptr;
  for (const Effect& effect : trace.effects) {
    if (effect.change.sequence < prefix.end &&
        prefix.run.aliases().IdentityOf(effect.change.key) == identity)
      last = &effect;
  }
  return last != nullptr && last->change.type == Change::Type::kDeleted &&
         last->author.reconcile == 0 && !trace.steps.empty() &&
         last->change.sequence < trace.steps.front().sequence;
}

// The identities of those that a run writes without end.
std::set<ObjectKey> BusyObjects(const RunView& run) {
  std::set<ObjectKey> busy;
  for (const Loop& loop : run.trace().loops) {
    for (const Effect* effect : EffectsInLoop(run.trace(), loop))
      busy.insert(run.aliases().IdentityOf(effect->change.key));
  }
  return busy;
}

std::string Times(int count) {
  if (count <= 0) return "never";
  return count == 1 ? "once" : absl::StrCat(count, " times");
}

// The garbage collector took it because a stale view gave it its old owner
// back.
bool WasCollected(const Prefix& prefix, const ObjectKey& key) {
  bool adopted_by_stale_view = false;
  return absl::c_any_of(prefix.run.trace().effects, [&](const Effect& effect) {
    const Change& change = effect.change;
    if (change.key != key) return false;
    adopted_by_stale_view |=
        effect.author.origin.stale_view &&
        OwnerReferencesOf(change.previous) != OwnerReferencesOf(change.object);
    return adopted_by_stale_view && BeginsDeletion(change) &&
           effect.author.origin.role == Role::kBuiltIn;
  });
}

void Compare(const Baseline& baseline, const Prefix& ours, const Prefix& theirs,
             const Excuses& excuses, const std::set<ObjectKey>& busy,
             CheckResults& results) {
  const Trace& trace = ours.run.trace();
  Tallies expected = Count(theirs, {});
  const Tallies tallies = Count(ours, Excused(ours));
  for (const bool causes : {true, false}) {
    for (const auto& [what, tally] : tallies) {
      const auto& [identity, deletes] = what;
      const std::string& resource = identity.resource;
      // A name is only free again after a delete. With invented names, the
      // create comes first.
      const bool is_cause = deletes != absl::StrContains(identity.name, '*');
      if (is_cause != causes || tally.by_controller == nullptr ||
          tally.count <= expected[what].count)
        continue;
      const Change& change = tally.by_controller->change;
      const bool no_more_in_all = TotalOf(tallies, resource, deletes) <=
                                  TotalOf(expected, resource, deletes);
      // A restart onto an old view passes through the earlier specs again.
      const bool records_old_specs =
          baseline.DependsOnHistory({resource, ""}) && !HoldsData(resource) &&
          Suffered(trace, ChoiceKind::kStaleRestart, ours.end);
      std::string skip = excuses.ReasonFor(ours.run, change.key);
      if (no_more_in_all && expected[what].count == 0 &&
          (baseline.IsPeriodic({resource, ""}) ||
           (baseline.HasCompetitors() && tally.count == 1 && !deletes))) {
        skip = "the fault-free run has as many, under other names";
      } else if (busy.contains(identity)) {
        skip = "it never comes to rest";
      } else if (IsPartOfStarting(theirs, identity) &&
                 tally.by_controller->author.reconcile == 0) {
        skip = "each start of the process makes and removes it";
      } else if (WasMadeLate(ours, identity)) {
        skip = "a create landed after its timeout";
      } else if (records_old_specs && (!deletes || expected[what].count == 0) &&
                 tally.count == 1) {
        skip = "it depends on which specs the controller has seen";
      }
      if (!skip.empty()) {
        results.skipped.insert(
            {Check::kChurn,
             NameIn(trace, baseline.IsPeriodic({resource, ""})
                               ? ObjectKey{resource}
                               : identity),
             skip});
        continue;
      }
      const absl::string_view done = deletes ? "deleted" : "created";
      Finding& finding = results.Add(Finding::Of(
          Check::kChurn, {resource, done},
          absl::StrCat(NameIn(trace, identity), " is ", done, " ",
                       Times(tally.count), ", but ",
                       Times(expected[what].count), " in the fault-free run"),
          change.key, change.sequence));
      finding.actor = tally.by_controller->author.actor;
      if (records_old_specs && resource != "jobs.batch")
        finding.Soften(
            "it may be a record, and an old view shows other specs to record");
      if (!HoldsData(resource) && WasCollected(ours, change.key)) {
        finding.Soften(
            "a stale view gave it back to an earlier owner of the same name, "
            "as SetControllerReference does; it was collected and made again");
      }
    }
  }
}

}  // namespace

void CheckChurn(const Evidence& evidence, CheckResults& results) {
  if (evidence.is_baseline()) return;
  const RunView& run = evidence.run;
  const RunView& fault_free = evidence.baseline.fault_free();
  // A spec that comes sooner may rightly cost more, as when a bad image reaches
  // every member before the first has shown it to be bad.
  const auto rest = std::find_if(
      run.rests().rbegin(), run.rests().rend(), [&](const Rest& each) {
        return !Suffered(run.trace(), ChoiceKind::kEarlyStep, each.sequence) &&
               fault_free.RestAfter(each.steps) != nullptr;
      });
  const bool has_early_step =
      Suffered(run.trace(), ChoiceKind::kEarlyStep, UINT64_MAX);
  if (has_early_step)
    results.skipped.insert(
        {Check::kChurn, "", "what follows a step that came early"});
  if (rest != run.rests().rend()) {
    const Rest& same = *fault_free.RestAfter(rest->steps);
    Excuses excuses;
    excuses.AddDivergent(evidence.scenario(), {run, *rest, fault_free, same});
    Compare(evidence.baseline, {run, *rest->state, rest->sequence},
            {fault_free, *same.state, same.sequence}, excuses,
            BusyObjects(fault_free), results);
  }
  // Counting needs no rest, so a loop on one object hides no churn of another.
  const Trace& ours = run.trace();
  const Trace& theirs = fault_free.trace();
  if (has_early_step || theirs.at_rest || theirs.panic ||
      ours.effects.empty() || theirs.effects.empty())
    return;
  Compare(evidence.baseline, {run, ours.effects.back().after, UINT64_MAX},
          {fault_free, theirs.effects.back().after, UINT64_MAX}, {},
          BusyObjects(fault_free), results);
}

}  // namespace reckon::sim
