#include "sim/checks/pool.h"

#include <set>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "model/json.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

using Kind = StateDifference::Kind;

// The same for the places that may hold one pool's values: a field in any item
// of a list, or any key of an object's data.
std::string FamilyOf(const KeyedPath& path) {
  if (path.steps.front().name == "data") return "data";
  KeyedPath family = path;
  for (KeyedPath::Step& step : family.steps) step.label.clear();
  return family.ToShortString();
}

bool Mentions(const Value& value, const Value& wanted) {
  return value == wanted ||
         (IsLeaf(value) && ToJson(value) == wanted.as_string()) ||
         absl::c_any_of(
             value.items(),
             [&](const Value& item) { return Mentions(item, wanted); }) ||
         absl::c_any_of(value.members(), [&](const Member& member) {
           return Mentions(member.value, wanted);
         });
}

// Whether the user wrote that value for the object, or for one that it belongs
// to.
bool WasAskedFor(const RunView& run, const Rest& rest, const ObjectKey& key,
                 const Value& value) {
  std::vector<ObjectKey> line = run.AncestorsOf(key);
  line.push_back(key);
  return absl::c_any_of(line, [&](const ObjectKey& each) {
    const Effect* creation = run.CreationOf(each);
    const Value& object = rest.state->Get(each);
    return (creation == nullptr || !creation->author.is_controller()) &&
           (Mentions(object["spec"], value) ||
            (each != key && Mentions(object["data"], value)));
  });
}

bool HadAnotherHolder(const RunView& run, const ObjectKey& key,
                      const FieldChange& change, const Value& value) {
  if (value.is_null() || value.is_bool()) return false;
  const std::string family = FamilyOf(change.path);
  return absl::c_any_of(run.trace().effects, [&](const Effect& effect) {
    return effect.change.key.resource == key.resource &&
           effect.author.is_controller() &&
           absl::c_any_of(run.FieldsOf(effect), [&](const FieldChange& each) {
             return each.after == value && FamilyOf(each.path) == family &&
                    (effect.change.key != key ||
                     each.path.ToString() != change.path.ToString());
           });
  });
}

bool HasHeld(const RunView& run, const ObjectKey& key,
             const FieldChange& change, const Value& value) {
  return !value.is_null() &&
         absl::c_any_of(run.trace().effects, [&](const Effect& effect) {
           return effect.change.key == key &&
                  absl::c_any_of(
                      run.FieldsOf(effect), [&](const FieldChange& each) {
                        return each.field == change.field &&
                               each.before == value && !each.after.is_null();
                      });
         });
}

int CountHolders(const Rest& rest, const ObjectKey& key,
                 const FieldChange& change, const Value& value) {
  const std::string family = FamilyOf(change.path);
  int holders = 0;
  rest.state->ForEach(key.resource, "", [&](const Value& object) {
    for (const FieldChange& each : ChangedFields(nullptr, object)) {
      // In an object's data, a pool's values stand under one key or in one
      // object.
      holders += each.after == value && FamilyOf(each.path) == family &&
                 (family != "data" || each.field == change.field ||
                  object["metadata"]["name"] == key.name);
    }
  });
  return holders;
}

// Whether no two ever hold the value at once, as they would a phase.
bool IsExclusive(const RunView& run, const ObjectKey& key,
                 const FieldChange& change, const Value& value) {
  return absl::c_all_of(run.trace().effects, [&](const Effect& effect) {
    return effect.change.key.resource != key.resource ||
           absl::c_none_of(
               run.FieldsOf(effect),
               [&](const FieldChange& each) { return each.after == value; }) ||
           CountHolders({.state = &effect.after}, key, change, value) <= 1;
  });
}

// The normal form leaves out a zero in a status, which may be a pool's first
// value.
Value OrZero(const Value& value, const Value& other) {
  return value.is_null() && other.is_int() ? Value(0) : value;
}

bool IsAllocatedField(const Comparison& runs,
                      const StateDifference& difference) {
  const FieldChange& change = difference.change;
  const Value ours = OrZero(change.after, change.before);
  const Value theirs = OrZero(change.before, change.after);
  if (change.reordered ||
      (!theirs.is_null() &&
       WasAskedFor(runs.theirs, runs.their_rest, difference.their_key, theirs)))
    return false;
  // A value that only they have may be a lost write, unless it has moved.
  if (ours.is_null() &&
      CountHolders(runs.our_rest, difference.key, change, theirs) == 0)
    return false;
  // A value that the object has had itself is an old one, and no other's.
  if (HasHeld(runs.theirs, difference.their_key, change, ours)) return false;
  const bool were_swapped =
      HadAnotherHolder(runs.theirs, difference.their_key, change, ours);
  // Of two numbered values, the one may still have been taken when the other
  // was given.
  const bool was_taken =
      (ours.is_null() || theirs.is_null() ||
       WithoutDigits(ours) == WithoutDigits(theirs)) &&
      (HadAnotherHolder(runs.ours, difference.key, change, theirs) ||
       (!ours.is_null() &&
        HadAnotherHolder(runs.theirs, difference.their_key, change, theirs)));
  return (were_swapped || was_taken) &&
         IsExclusive(runs.theirs, difference.their_key, change, theirs) &&
         CountHolders(runs.our_rest, difference.key, change, ours) <= 1 &&
         CountHolders(runs.their_rest, difference.their_key, change, theirs) <=
             1;
}

// Whether one parent holds `extra` in our run and `missing` in theirs, and one
// of those has been another parent's.
bool IsAllocatedName(const Comparison& runs, const StateDifference& extra,
                     const StateDifference& missing) {
  const auto parent_of = [](const RunView& run, const ObjectKey& key) {
    const Effect* creation = run.CreationOf(key);
    const ObjectKey* parent =
        creation != nullptr ? ParentOf(run.trace(), *creation) : nullptr;
    return parent != nullptr ? *parent : ObjectKey();
  };
  const ObjectKey parent = parent_of(runs.ours, extra.key);
  const auto is_other = [&](const ObjectKey& key) {
    return key != parent && key != ObjectKey();
  };
  return extra.key.resource == missing.key.resource && parent != ObjectKey() &&
         parent == parent_of(runs.theirs, missing.key) &&
         (is_other(parent_of(runs.ours, missing.key)) ||
          is_other(parent_of(runs.theirs, extra.key)));
}

std::string TextOf(const Value& value) {
  return value.is_string() ? value.copy_string()
                           : ToJson(value.is_null() ? 0 : value);
}

}  // namespace

bool MayBeFromSequence(const Comparison& runs,
                       const StateDifference& difference) {
  const FieldChange& change = difference.change;
  if (change.before.is_null() || change.after.is_null() ||
      change.after.is_bool() ||
      WasAskedFor(runs.theirs, runs.their_rest, difference.their_key,
                  change.before) ||
      CountHolders(runs.our_rest, difference.key, change, change.after) > 1)
    return false;
  std::set<ObjectKey> holders;
  std::set<std::string> values;
  for (const Effect& effect : runs.theirs.trace().effects) {
    if (effect.change.key.resource != difference.key.resource) continue;
    for (const FieldChange& each : runs.theirs.FieldsOf(effect)) {
      if (each.field != change.field || each.after.is_null()) continue;
      if (!holders.insert(effect.change.key).second ||
          !values.insert(ToJson(each.after)).second)
        return false;
    }
  }
  return holders.size() > 1;
}

std::vector<bool> FromPool(const Comparison& runs,
                           const std::vector<StateDifference>& differences) {
  std::vector<bool> pooled(differences.size());
  std::vector<std::pair<std::string, std::string>> swaps;  // Ours, and theirs.
  for (size_t index = 0; index < differences.size(); ++index) {
    const StateDifference& each = differences[index];
    if (each.kind != Kind::kField || !IsAllocatedField(runs, each)) continue;
    pooled[index] = true;
    swaps.emplace_back(TextOf(each.change.after), TextOf(each.change.before));
  }
  // What is derived from such a value differs in the same way.
  const auto is_derived = [&](const std::string& ours,
                              const std::string& theirs) {
    return absl::c_any_of(swaps, [&](const auto& swap) {
      return absl::StrReplaceAll(ours, {{swap.first, swap.second}}) == theirs;
    });
  };
  for (size_t index = 0; index < differences.size(); ++index) {
    const StateDifference& each = differences[index];
    if (each.kind == Kind::kField && !pooled[index]) {
      pooled[index] =
          !each.change.after.is_null() &&
          is_derived(TextOf(each.change.after), TextOf(each.change.before));
    }
    for (size_t other = 0;
         each.kind == Kind::kExtra && other < differences.size(); ++other) {
      const StateDifference& missing = differences[other];
      if (missing.kind == Kind::kMissing &&
          (IsAllocatedName(runs, each, missing) ||
           is_derived(each.key.name, missing.key.name))) {
        pooled[index] = pooled[other] = true;
      }
    }
  }
  return pooled;
}

}  // namespace reckon::sim
