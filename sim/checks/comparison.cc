#include "sim/checks/comparison.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "model/base/enum_table.h"
#include "model/json.h"
#include "model/object.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

using Kind = StateDifference::Kind;

struct Entry {
  ObjectKey key;
  Value form;
};
using Groups = std::map<ObjectKey, std::vector<Entry>>;  // By identity.

// The models' own history of rollouts and retries is not the controller's.
bool IsCompared(const RunView& run, const ObjectKey& key, const Value& object) {
  // A model keeps these, even if the scenario began with them.
  const Value& labels = LabelsOf(object);
  if (labels["endpoints.kubernetes.io/managed-by"] == "endpoint-controller" ||
      labels["endpointslice.kubernetes.io/managed-by"] ==
          "endpointslice-controller.k8s.io")
    return false;
  return !run.IsModelled(key) || key.resource == "persistentvolumeclaims" ||
         (key.resource == "pods" && !HasGeneratedName(object));
}

Groups GroupsOf(const RunView& run, const Rest& rest,
                const std::set<ObjectKey>& keys) {
  Groups groups;
  for (const ObjectKey& key : keys) {
    const Value& object = rest.state->Get(key);
    if (object.is_null() || !IsCompared(run, key, object)) continue;
    groups[run.aliases().IdentityOf(key)].push_back(
        {key, run.NormalFormOf(key, rest)});
  }
  return groups;
}

// Leaves those that have no equal on the other side, in a stable order.
void RemoveEqualPairs(std::vector<Entry>& ours, std::vector<Entry>& theirs) {
  std::erase_if(ours, [&](const Entry& one) {
    const auto twin = absl::c_find_if(
        theirs, [&](const Entry& other) { return other.form == one.form; });
    if (twin == theirs.end()) return false;
    theirs.erase(twin);
    return true;
  });
  for (std::vector<Entry>* group : {&ours, &theirs}) {
    absl::c_stable_sort(*group, [](const Entry& a, const Entry& b) {
      return ToJson(a.form) < ToJson(b.form);
    });
  }
}

// Whether it comes or goes with an item that is known by a number, as a port
// is.
bool IsInNumberedItem(const FieldChange& change) {
  return !change.resized_list.empty() &&
         absl::c_any_of(change.path.steps, [](const KeyedPath::Step& step) {
           return step.index && !step.name.empty() && step.label.empty();
         });
}

// One such item in place of another is the same item with another number.
std::vector<FieldChange> WithRenumberedItemsPaired(
    std::vector<FieldChange> changes) {
  std::map<std::string, std::vector<FieldChange*>> by_field;
  for (FieldChange& change : changes) {
    if (IsInNumberedItem(change)) by_field[change.field].push_back(&change);
  }
  for (const auto& [field, same] : by_field) {
    if (same.size() != 2 ||
        same[0]->after.is_null() == same[1]->after.is_null())
      continue;
    FieldChange& added = *same[same[0]->after.is_null() ? 1 : 0];
    FieldChange& removed = *same[same[0]->after.is_null() ? 0 : 1];
    added.before = std::exchange(removed.before, nullptr);
    added.resized_list.clear();
  }
  std::erase_if(changes, [](const FieldChange& each) {
    return !each.reordered && each.before == each.after;
  });
  return changes;
}

bool IsNumber(const Value& value, int64_t number) {
  return value == number || value == absl::StrCat(number);
}

// Whether both values are the generation of one object, in a field that says
// so.
bool CopiesGeneration(const Comparison& runs, const FieldChange& change) {
  const std::string name = absl::AsciiStrToLower(change.path.steps.back().name);
  if (!absl::StrContains(name, "generation") &&
      !absl::StrContains(name, "revision"))
    return false;
  return absl::c_any_of(runs.ours.touched(), [&](const ObjectKey& key) {
    const int64_t ours = GenerationOf(runs.our_rest.state->Get(key));
    const int64_t theirs = GenerationOf(runs.their_rest.state->Get(key));
    return ours != 0 && theirs != 0 && IsNumber(change.after, ours) &&
           IsNumber(change.before, theirs);
  });
}

bool Counts(const Comparison& runs, const FieldChange& change) {
  if (change.reordered)
    return OrderOf(change.path, change.schema) != ListOrder::kMeaningless;
  return !CopiesGeneration(runs, change) &&
         runs.ours.aliases().WithoutOutsideIds(ToJson(change.after),
                                               *runs.our_rest.state) !=
             runs.theirs.aliases().WithoutOutsideIds(ToJson(change.before),
                                                     *runs.their_rest.state);
}

// The last change that a controller made to the object, or to that field of it.
const Effect* LastByController(const RunView& run, const Rest& rest,
                               const ObjectKey& key, const std::string& field) {
  const Effect* last = nullptr;
  for (const Effect& effect : run.trace().effects) {
    if (effect.change.key != key || !effect.author.is_controller() ||
        effect.change.sequence > rest.sequence)
      continue;
    if (field.empty() ? effect.change.type == Change::Type::kAdded
                      : absl::c_any_of(run.FieldsOf(effect),
                                       [&](const FieldChange& each) {
                                         return IsUnder(each.field, field);
                                       })) {
      last = &effect;
    }
  }
  return last;
}

std::string FieldMessage(const FieldChange& change, const std::string& object,
                         bool secret, const std::string& when,
                         absl::string_view other_run) {
  const std::string subject = absl::StrCat(change.field, " of ", object);
  if (secret && !change.before.is_null() && !change.after.is_null()) {
    return absl::StrCat(subject, " has another value ", when, " than ",
                        other_run);
  }
  if (absl::string_view part = change.field;
      !secret && absl::ConsumePrefix(&part, change.resized_list + "[]")) {
    const bool has = change.before.is_null();
    return absl::StrCat(
        change.resized_list, " of ", object,
        has ? " has an item " : " lacks an item ",
        part.empty() ? ""
                     : absl::StrCat("with ", absl::StripPrefix(part, "."), " "),
        Brief(has ? change.after : change.before), " ", when,
        has ? ", which it lacks " : ", which it has ", other_run);
  }
  const auto shown = [&](const Value& value) {
    return secret && !value.is_null() ? "set" : Brief(value);
  };
  return absl::StrCat(subject, change.reordered ? " is in the order " : " is ",
                      shown(change.after), " ", when, ", but ",
                      shown(change.before), " ", other_run);
}

}  // namespace

std::vector<StateDifference> Comparison::Differences() const {
  std::set<ObjectKey> keys = ours.touched();
  keys.insert(theirs.touched().begin(), theirs.touched().end());
  Groups our_groups = GroupsOf(ours, our_rest, keys);
  Groups their_groups = GroupsOf(theirs, their_rest, keys);
  for (const auto& entry : their_groups) our_groups[entry.first];
  std::vector<StateDifference> differences;
  for (auto& [identity, one] : our_groups) {
    std::vector<Entry>& other = their_groups[identity];
    const size_t our_count = one.size();
    const size_t their_count = other.size();
    RemoveEqualPairs(one, other);
    for (size_t index = 0; index < std::max(one.size(), other.size());
         ++index) {
      const Kind kind = index >= other.size() ? Kind::kExtra
                        : index >= one.size() ? Kind::kMissing
                                              : Kind::kField;
      const ObjectKey& key = (kind == Kind::kMissing ? other : one)[index].key;
      StateDifference difference = {
          kind,
          key,
          (kind == Kind::kExtra ? one : other)[index].key,
          (kind == Kind::kMissing ? theirs : ours).IsModelled(key),
          {},
          our_count,
          their_count};
      if (kind != Kind::kField) {
        differences.push_back(std::move(difference));
        continue;
      }
      for (FieldChange& change : WithRenumberedItemsPaired(
               ChangedFields(other[index].form, one[index].form,
                             SchemaIn(ours.trace(), key)))) {
        if (!Counts(*this, change)) continue;
        difference.change = std::move(change);
        differences.push_back(difference);
      }
    }
  }
  // What a model made, and a status, only echo what the controller did.
  static_assert(AreConsecutive({Kind::kExtra, Kind::kMissing, Kind::kField}));
  const auto rank = [](const StateDifference& each) {
    return std::tuple(
        IsUnder(each.change.field, "status"), each.modelled, each.kind,
        each.change.before == kSomeTime || each.change.after == kSomeTime);
  };
  absl::c_stable_sort(differences, [&](const auto& a, const auto& b) {
    return rank(a) < rank(b);
  });
  return differences;
}

Finding Comparison::FindingFor(const StateDifference& difference, Check check,
                               absl::string_view other_run) const {
  const Trace& trace = ours.trace();
  const ObjectKey& key = difference.key;
  const std::string object = NameIn(trace, key);
  const std::string when = ours.When(our_rest);
  std::string cause = difference.change.field;
  std::string message;
  if (difference.kind == Kind::kExtra) {
    cause = "extra";
    message =
        difference.their_count == 0
            ? absl::StrCat(object, " exists ", when, ", but not ", other_run)
            : absl::StrCat(object, " is one too many: ", difference.our_count,
                           " like it exist ", when, ", against ",
                           difference.their_count, " ", other_run);
  } else if (difference.kind == Kind::kMissing) {
    cause = "missing";
    message =
        absl::StrCat(object, " is missing ", when, ", but exists ", other_run);
  } else {
    message = FieldMessage(difference.change, object, key.resource == "secrets",
                           when, other_run);
  }
  const Effect* our_write =
      LastByController(ours, our_rest, key, difference.change.field);
  const Effect* their_write = LastByController(
      theirs, their_rest, difference.their_key, difference.change.field);
  Finding finding =
      Finding::Of(check, {key.resource, cause}, message, key,
                  our_write != nullptr && difference.kind != Kind::kMissing
                      ? our_write->change.sequence
                      : LastWrite(trace, key, our_rest.sequence));
  finding.judged_at = our_rest.sequence;
  finding.path = difference.change.path;
  finding.field = difference.change.field;
  if (const Effect* write = their_write != nullptr ? their_write : our_write)
    finding.actor = write->author.actor;
  if (difference.kind == Kind::kMissing) {
    finding.identity = theirs.aliases().IdentityOf(key);
    if (const auto ancestors = theirs.AncestorsOf(key); !ancestors.empty())
      finding.parent = ancestors.front();
  }
  return finding;
}

}  // namespace reckon::sim
