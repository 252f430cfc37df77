// FRESH: applying the edits one by one gives other objects than applying only
// the latest specs. END holds every other run to the fault-free one.
//
// That is a failure where the controller did not answer an edit. Where it did,
// and the result still differs, it may keep a record: revisions, a history, the
// time of a restart.

#include <algorithm>
#include <map>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "model/json.h"
#include "model/object.h"
#include "sim/checks/check.h"
#include "sim/checks/excuses.h"
#include "sim/checks/history.h"
#include "sim/checks/pool.h"

namespace reckon::sim {
namespace {

using Kind = StateDifference::Kind;

constexpr char kRecord[] = "it may be a record of what has happened";

bool IsKeptAsRecord(absl::string_view resource) {
  return resource == "jobs.batch" || resource == "controllerrevisions.apps" ||
         resource == "replicasets.apps";
}

bool PassesThrough(const KeyedPath& path, absl::string_view name) {
  return absl::c_any_of(path.steps, [&](const KeyedPath::Step& step) {
    return step.name == name;
  });
}

bool HasKey(const Value& value, absl::string_view key) {
  return value.Has(key) ||
         absl::c_any_of(
             value.members(),
             [&](const Member& member) { return HasKey(member.value, key); }) ||
         absl::c_any_of(value.items(),
                        [&](const Value& item) { return HasKey(item, key); });
}

bool IsUsers(const RunView& run, const ObjectKey& key) {
  const Effect* creation = run.CreationOf(key);
  return creation == nullptr || creation->author.origin.role == Role::kUser;
}

// Whether it is that value, or a text that has it.
bool Holds(const Value& holder, const Value& value) {
  return !value.is_null() && value != "" &&
         (holder == value ||
          absl::StrContains(holder.as_string(), value.is_string()
                                                    ? value.copy_string()
                                                    : ToJson(value)));
}

// Why a difference between the fault-free run and a fresh one may be intended.
class Intent {
 public:
  Intent(const Comparison& runs,
         const std::vector<StateDifference>& differences)
      : runs_(runs), trace_(runs.ours.trace()), differences_(differences) {
    for (size_t index = 0; index < runs.our_rest.steps; ++index) {
      if (trace_.steps[index].accepted) last_edit_ = &trace_.steps[index];
    }
  }

  // Empty if it cannot be.
  absl::string_view Of(const StateDifference& difference) const {
    const RunView& holder =
        difference.kind == Kind::kMissing ? runs_.theirs : runs_.ours;
    const bool is_adopted =
        IsUsers(holder, difference.key)
            ? difference.kind != Kind::kField || HasLostParent(difference.key)
            // It went with its parent, and was made anew.
            : difference.kind == Kind::kField &&
                  !runs_.their_rest.state->Get(difference.key).is_null() &&
                  IsUsers(runs_.theirs, difference.key);
    if (is_adopted) {
      return "the controller did not make this object, and may have adopted it";
    }
    if (difference.kind == Kind::kField) return OfField(difference);
    const std::string& resource = difference.key.resource;
    if (difference.kind == Kind::kMissing) {
      const bool renumbered =
          absl::c_any_of(differences_, [&](const StateDifference& each) {
            return each.kind == Kind::kExtra && each.key.resource == resource &&
                   IsNew(each.key);
          });
      return renumbered || IsKeptAsRecord(resource) ? kRecord : "";
    }
    if (HoldsData(resource)) return "it may be kept for its data";
    if (IsKeptAsRecord(resource) || IsNew(difference.key) ||
        IsRevision(difference.key))
      return kRecord;
    return (resource == "configmaps" || resource == "secrets" ||
            IsCustom(trace_, difference.key)) &&
                   AnyAnswer([&](const Effect& effect) {
                     return effect.change.type == Change::Type::kAdded &&
                            effect.change.key.resource == resource;
                   })
               ? kRecord
               : "";
  }

 private:
  // Whether an edit made it to hold a new value, and left alone another of its
  // kind that holds the old one in the same place.
  bool IsRevision(const ObjectKey& key) const {
    const Effect* creation = runs_.ours.CreationOf(key);
    const auto next =
        absl::c_find_if(trace_.steps, [&](const StepRecord& each) {
          return creation != nullptr &&
                 each.sequence > creation->change.sequence;
        });
    if (next == trace_.steps.begin() || next == trace_.steps.end())
      return false;
    const StepRecord& edit = *std::prev(next);
    const std::vector<FieldChange> edited =
        ChangedFields(edit.before.Get(edit.key), edit.result);
    const auto holds_edit = [&](const FieldChange& place) {
      return !IsUnder(place.field, "metadata") &&
             absl::c_any_of(edited, [&](const FieldChange& each) {
               return Holds(place.before, each.before) &&
                      Holds(place.after, each.after);
             });
    };
    bool found = false;
    edit.before.ForEach(key.resource, key.ns, [&](const Value& older) {
      found = found ||
              (next->before.Get({key.resource, key.ns,
                                 std::string(NameOf(older))}) == older &&
               absl::c_any_of(ChangedFields(older, creation->change.object),
                              holds_edit));
    });
    return found;
  }

  // Of the changes that the last edit brought on.
  bool AnyAnswer(absl::FunctionRef<bool(const Effect&)> test) const {
    return last_edit_ != nullptr &&
           absl::c_any_of(trace_.effects, [&](const Effect& effect) {
             const uint64_t sequence = effect.change.sequence;
             return sequence > last_edit_->sequence &&
                    sequence < runs_.our_rest.sequence &&
                    effect.author.origin.role != Role::kUser && test(effect);
           });
  }

  bool IsNew(const ObjectKey& key) const {
    return AnyAnswer([&](const Effect& effect) {
      return effect.change.key == key &&
             effect.change.type == Change::Type::kAdded;
    });
  }

  // Whether the last edit left a new value at a field of the object that passes
  // the test.
  bool Gained(const ObjectKey& key,
              absl::FunctionRef<bool(const FieldChange&)> test) const {
    return last_edit_ != nullptr &&
           absl::c_any_of(ChangedFields(last_edit_->before.Get(key),
                                        runs_.our_rest.state->Get(key),
                                        SchemaIn(trace_, key)),
                          [&](const FieldChange& each) {
                            return !each.after.is_null() && test(each);
                          });
  }

  bool HasLostParent(const ObjectKey& key) const {
    return absl::c_any_of(trace_.effects, [&](const Effect& effect) {
      const ObjectKey* parent = ParentOf(trace_, effect);
      return effect.change.key == key && parent != nullptr &&
             effect.change.sequence < runs_.our_rest.sequence &&
             runs_.our_rest.state->Get(*parent).is_null();
    });
  }

  // Whether the value that is wanted there stands in a later entry of a record.
  bool IsInLaterEntry(const StateDifference& difference) const {
    const Value& wanted = difference.change.before;
    return absl::c_any_of(differences_, [&](const StateDifference& each) {
      if (each.key.resource != difference.key.resource) return false;
      if (each.kind == Kind::kField)
        return each.key == difference.key && each.change.before.is_null() &&
               each.change.after == wanted;
      return each.kind == Kind::kExtra &&
             absl::c_any_of(
                 ChangedFields(nullptr, runs_.ours.NormalFormOf(
                                            each.key, runs_.our_rest)),
                 [&](const FieldChange& leaf) {
                   return leaf.field == difference.change.field &&
                          leaf.after == wanted;
                 });
    });
  }

  // Whether the key is a copy of one that the user wrote.
  bool MirrorsUsersKey(const FieldChange& change) const {
    return absl::c_any_of(trace_.steps, [&](const StepRecord& step) {
      return HasKey(step.before.Get(step.key).Without("status"),
                    change.path.steps.back().name);
    });
  }

  absl::string_view OfField(const StateDifference& difference) const {
    const FieldChange& change = difference.change;
    if (change.reordered)
      return OrderOf(change.path, change.schema) == ListOrder::kUnknown
                 ? "the order of this list may not matter"
                 : "";
    if (IsResultOfHandler(trace_, change.path))
      return "it may be what a handler last returned";
    const bool annotation = PassesThrough(change.path, "annotations");
    const bool may_hold_record = annotation || !IsUnder(change.field, "spec");
    const bool moved = Gained(difference.key, [&](const FieldChange& each) {
      return each.field == change.field;
    });
    if (!change.resized_list.empty()) {
      // A list that only loses an entry keeps no history.
      const bool grew = Gained(difference.key, [&](const FieldChange& each) {
        return IsUnder(each.field, change.resized_list);
      });
      const bool has_extra =
          absl::c_any_of(differences_, [&](const StateDifference& each) {
            return each.key == difference.key &&
                   each.change.resized_list == change.resized_list &&
                   each.change.before.is_null();
          });
      return grew && has_extra &&
                     (may_hold_record || IsCustom(trace_, difference.key))
                 ? kRecord
                 : "";
    }
    if (change.before.is_null()) {
      if (moved) return kRecord;
      if (annotation)
        return "an annotation may be kept on purpose, as another's would be";
      KeyedPath container = change.path;
      container.steps.pop_back();
      return may_hold_record && !MirrorsUsersKey(change) &&
                     Gained(difference.key,
                            [&](const FieldChange& each) {
                              return each.before.is_null() &&
                                     IsUnder(each.field,
                                             container.ToShortString());
                            })
                 ? kRecord
                 : "";
    }
    if (IsInLaterEntry(difference)) return kRecord;
    if (!moved || change.after.is_null()) return "";
    return may_hold_record || PassesThrough(change.path, "labels") ||
                   (change.after.is_string() ? WithoutDigits(change.after) ==
                                                   WithoutDigits(change.before)
                                             : IsNew(difference.key))
               ? kRecord
               : "";
  }

  const Comparison& runs_;
  const Trace& trace_;
  const std::vector<StateDifference>& differences_;
  const StepRecord* last_edit_ = nullptr;
};

// Whether the user has changed or deleted anything, so that there is a history.
bool HasHistory(const Trace& trace, const Rest& rest) {
  return absl::c_any_of(trace.effects, [&](const Effect& effect) {
    return effect.author.origin.role == Role::kUser &&
           effect.change.type != Change::Type::kAdded &&
           effect.change.sequence < rest.sequence;
  });
}

// Whether the object was made for a parent that is gone, which LEAK judges.
bool OutlivesParent(const RunView& run, const Rest& rest,
                    const ObjectKey& key) {
  const Effect* creation = run.CreationOf(key);
  const ObjectKey* parent =
      creation != nullptr ? ParentOf(run.trace(), *creation) : nullptr;
  return parent != nullptr && rest.state->Get(*parent).is_null();
}

// Whether a field of a status counts or names those that are kept for its
// object.
bool TellsOfKept(const StateDifference& difference,
                 const std::vector<ObjectKey>& kept) {
  const FieldChange& change = difference.change;
  if (!IsUnder(change.field, "status")) return false;
  return absl::c_any_of(kept, [&](const ObjectKey& key) {
    const auto alike = absl::c_count_if(kept, [&](const ObjectKey& each) {
      return each.resource == key.resource;
    });
    return (change.after.is_int() &&
            change.after.as_int() - change.before.as_int() == alike) ||
           (change.before.is_null() && change.after == key.name);
  });
}

// Gives `on_record` each difference that may be a record.
void Compare(const RunView& run, const Baseline& baseline,
             CheckResults& results,
             absl::FunctionRef<void(const StateDifference&)> on_record) {
  // A record need not grow at every step.
  std::map<Place, absl::string_view> intended;
  for (const Rest& rest : run.rests()) {
    if (!HasHistory(run.trace(), rest)) continue;
    if (!baseline.scenario().NeedsFreshRun(rest.steps)) {
      if (!baseline.scenario().is_derived())
        results.skipped.insert({Check::kFresh, "", "a step has failed a Pod"});
      continue;
    }
    const RunView* fresh = baseline.FreshAfter(rest.steps);
    if (fresh == nullptr) {
      results.skipped.insert(
          {Check::kFresh, "",
           "no run of only the latest specs was made, or came to rest, " +
               run.When(rest)});
      continue;
    }
    const Comparison runs = {run, rest, *fresh, fresh->rests().back()};
    const std::vector<StateDifference> differences = runs.Differences();
    const std::vector<bool> pooled =
        baseline.HasCompetitors() ? FromPool(runs, differences)
                                  : std::vector<bool>(differences.size());
    const Intent intent(runs, differences);
    Excuses excuses;
    excuses.AddFrozen(baseline, run, rest);
    excuses.AddOrphaning(baseline.scenario(), run, rest);
    excuses.AddDivergent(baseline.scenario(), runs);
    excuses.AddStalled(runs, differences);
    std::map<ObjectKey, std::vector<ObjectKey>> kept;  // By parent.
    const auto note_kept = [&](const StateDifference& each) {
      on_record(each);
      if (each.kind != Kind::kExtra) return;
      for (const ObjectKey& parent : run.AncestorsOf(each.key))
        kept[parent].push_back(each.key);
    };
    for (size_t index = 0; index < differences.size(); ++index) {
      const StateDifference& difference = differences[index];
      const ObjectKey& key = difference.key;
      // LINT/generation-behind says that better.
      if (difference.change.field == "status.observedGeneration" &&
          difference.change.after == kBehind)
        continue;
      // A StatefulSet keeps its claims by design.
      if (difference.kind == Kind::kExtra &&
          (difference.modelled || OutlivesParent(run, rest, key))) {
        if (HoldsData(key.resource)) note_kept(difference);
        continue;
      }
      const bool periodic = baseline.IsPeriodic(difference.place()) ||
                            baseline.IsPeriodic({key.resource, ""});
      const std::string excuse =
          periodic ? "it changes on a schedule"
          : pooled[index]
              ? "which object gets which value of a pool depends on the order"
              : excuses.ReasonFor(runs, difference);
      if (!excuse.empty()) {
        results.skipped.insert(
            {Check::kFresh,
             NameIn(run.trace(), periodic ? ObjectKey{key.resource} : key),
             excuse});
        continue;
      }
      const Place place = {key.resource, difference.change.resized_list.empty()
                                             ? difference.change.field
                                             : difference.change.resized_list};
      absl::string_view reason =
          TellsOfKept(difference, kept[key])
              ? "it may tell of the objects that are kept"
              : intent.Of(difference);
      if (reason.empty() && intended.contains(place) &&
          (difference.kind != Kind::kMissing || intended.at(place) == kRecord))
        reason = intended.at(place);
      if (!reason.empty()) {
        intended.emplace(place, reason);
        note_kept(difference);
      }
      Finding& finding = results.Add(runs.FindingFor(
          difference, Check::kFresh, "if only the latest specs are applied"));
      finding.Soften(reason);
    }
  }
}

}  // namespace

void CheckFresh(const Evidence& evidence, CheckResults& results) {
  if (evidence.is_fault_free())
    Compare(evidence.run, evidence.baseline, results,
            [](const StateDifference&) {});
}

void LearnHistory(Baseline& baseline) {
  CheckResults unused;
  Compare(
      baseline.fault_free(), baseline, unused,
      [&](const StateDifference& each) { baseline.AddHistoryDependent(each); });
}

}  // namespace reckon::sim
