#include "sim/checks/end_state.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/catalog.h"
#include "model/json.h"
#include "model/object.h"
#include "sim/checks/history.h"
#include "sim/run/field_changes.h"

namespace reckon::sim {
namespace {

// An object as its scalars by path, sorted.
struct Outline {
  ObjectKey key;
  bool modelled = false;
  std::vector<std::pair<std::string, std::string>> leaves;  // Path and JSON.
};
using Outlines = std::map<ObjectKey, std::vector<Outline>>;  // By identity.

bool IsAllocated(absl::string_view field) {
  return field == "clusterIP" || field == "clusterIPs" || field == "nodePort" ||
         field == "healthCheckNodePort" || field == "nodeName";
}

// Whether a field counts how many versions there have been.
bool IsVersionCount(absl::string_view field, const Value& value) {
  const absl::string_view text = value.as_string();
  if (!value.is_int() && (text.empty() || !std::all_of(text.begin(), text.end(),
                                                       absl::ascii_isdigit))) {
    return false;
  }
  const std::string name = absl::AsciiStrToLower(field);
  return absl::StrContains(name, "generation") ||
         absl::StrContains(name, "revision") ||
         absl::StrContains(name, "resourceversion");
}

bool IsZero(const Value& value) {
  return value == 0 || value == false || value == "";
}

class Outliner {
 public:
  Outliner(const Trace& trace, const Scenario& scenario, const Noise& noise)
      : trace_(trace),
        scenario_(scenario),
        noise_(noise),
        aliases_(trace, noise) {
    for (const Effect& effect : trace.effects) {
      const Change& change = effect.change;
      const bool built_in = effect.author.origin.role == Role::kBuiltIn;
      if (change.type == Change::Type::kAdded) {
        if (built_in) modelled_.emplace(UidOf(change.object));
      } else if (!built_in &&
                 change.previous["status"] != change.object["status"] &&
                 !IsDeleting(change.object)) {
        reported_.emplace(UidOf(change.object));
      }
    }
  }

  // `other` outlines the run that this one is compared with.
  Outlines Of(const std::set<ObjectKey>& keys, const Outliner& other) {
    Outlines outlines;
    for (const ObjectKey& key : keys) {
      const Value& object = trace_.at_rest->Get(key);
      if (object.is_null()) continue;
      outline_ = {key, modelled_.contains(std::string(UidOf(object)))};
      // The models' own history of rollouts and retries is not the
      // controller's.
      if (outline_.modelled && key.resource != "persistentvolumeclaims" &&
          (key.resource != "pods" || HasGeneratedName(object))) {
        continue;
      }
      AddObject(WithoutIgnoredFinalizers(object, scenario_.ignored_fields),
                IsAlone(key) && other.IsAlone(key)
                    ? other.trace_.at_rest->Get(key)["spec"]
                    : Value());
      std::sort(outline_.leaves.begin(), outline_.leaves.end());
      outlines[aliases_.IdentityOf(key)].push_back(std::move(outline_));
    }
    return outlines;
  }

  const Aliases& aliases() const { return aliases_; }

 private:
  // Whether the object is compared only with its namesake.
  bool IsAlone(const ObjectKey& key) const {
    return aliases_.IdentityOf(key) == key &&
           !modelled_.contains(std::string(UidOf(trace_.at_rest->Get(key))));
  }

  // A spec that both runs share came from the scenario, and cannot differ.
  void AddObject(const Value& object, const Value& other_spec) {
    generation_ = GenerationOf(object);
    for (const char* field :
         {"labels", "annotations", "finalizers", "ownerReferences"}) {
      Add(absl::StrCat("metadata.", field), field, object["metadata"][field]);
    }
    if (IsDeleting(object)) Add("metadata.deletionTimestamp", "", "set");
    const Kind* kind = trace_.catalog->FindStorage(outline_.key.resource);
    const bool status_counts = (kind != nullptr && kind->is_custom()) ||
                               reported_.contains(std::string(UidOf(object)));
    for (const Member& member : object.members()) {
      const absl::string_view field = member.key();
      if (field == "metadata" || field == "apiVersion" || field == "kind" ||
          (field == "status" && !status_counts) ||
          (field == "spec" && member.value.SameAs(other_spec))) {
        continue;
      }
      Add(std::string(field), field, member.value);
    }
  }

  void Add(const std::string& path, absl::string_view field,
           const Value& value) {
    if (value.is_null() || IsAllocated(field)) return;
    if (value.is_object()) {
      for (const Member& member : value.members()) {
        Add(absl::StrCat(path, ".", aliases_.Canonical(member.key())),
            member.key(), member.value);
      }
    } else if (value.is_array()) {
      for (const Value& item : value.items()) {
        Add(absl::StrCat(path, "[", aliases_.Canonical(ItemKey(item)), "]"),
            field, field == "conditions" ? StatusOnly(item) : item);
      }
    } else if (field == "observedGeneration") {
      if (value != generation_) AddLeaf(path, "behind");
    } else if (!IsTimestamp(value) && !IsVersionCount(field, value) &&
               !(IsZero(value) && absl::StartsWith(path, "status"))) {
      AddLeaf(path, value.is_string() ? aliases_.Canonical(value.as_string())
                                      : value);
    }
  }

  // A condition's wording tells of the way taken, and one that was never set
  // means what a false one does.
  static Value StatusOnly(const Value& condition) {
    if (!condition.Has("type") || !condition.Has("status")) return condition;
    if (condition["status"] == "False") return nullptr;
    return Value().With("status", condition["status"]);
  }

  void AddLeaf(const std::string& path, const Value& value) {
    if (IsUnder(path, scenario_.ignored_fields) ||
        (!noise_.fields.empty() && noise_.fields.contains(absl::StrCat(
                                       outline_.key.resource, " ", path)))) {
      return;
    }
    outline_.leaves.emplace_back(path, ToJson(value));
  }

  const Trace& trace_;
  const Scenario& scenario_;
  const Noise& noise_;
  const Aliases aliases_;
  // By UID: made by a model, and with a status that no model wrote.
  std::set<std::string> modelled_;
  std::set<std::string> reported_;
  Outline outline_;
  int64_t generation_ = 0;
};

void CompareFields(const Outline& ours, const Outline& theirs,
                   std::vector<StateDifference>& differences) {
  std::map<std::string, std::pair<std::string, std::string>> by_path;
  const auto only_in = [](const Outline& one, const Outline& other) {
    decltype(one.leaves) leaves;
    std::set_difference(one.leaves.begin(), one.leaves.end(),
                        other.leaves.begin(), other.leaves.end(),
                        std::back_inserter(leaves));
    return leaves;
  };
  for (auto& [path, json] : only_in(ours, theirs)) by_path[path].first = json;
  for (auto& [path, json] : only_in(theirs, ours)) by_path[path].second = json;
  for (const auto& [path, values] : by_path) {
    differences.push_back({StateDifference::Kind::kField, ours.key,
                           ours.modelled, path, values.first, values.second});
  }
}

// Compares the objects of one identity, pairing equal ones first.
void CompareGroups(std::vector<Outline>& ours, std::vector<Outline>& theirs,
                   std::vector<StateDifference>& differences) {
  const std::string our_count = absl::StrCat(ours.size());
  const std::string their_count = absl::StrCat(theirs.size());
  std::erase_if(ours, [&](const Outline& one) {
    const auto twin = std::find_if(
        theirs.begin(), theirs.end(),
        [&](const Outline& other) { return other.leaves == one.leaves; });
    if (twin == theirs.end()) return false;
    theirs.erase(twin);
    return true;
  });
  for (std::vector<Outline>* group : {&ours, &theirs}) {
    std::stable_sort(
        group->begin(), group->end(),
        [](const auto& a, const auto& b) { return a.leaves < b.leaves; });
  }
  for (size_t index = 0; index < std::max(ours.size(), theirs.size());
       ++index) {
    if (index >= theirs.size()) {
      differences.push_back({StateDifference::Kind::kExtra, ours[index].key,
                             ours[index].modelled, "", our_count, their_count});
    } else if (index >= ours.size()) {
      differences.push_back({StateDifference::Kind::kMissing, theirs[index].key,
                             theirs[index].modelled, "", our_count,
                             their_count});
    } else {
      CompareFields(ours[index], theirs[index], differences);
    }
  }
}

std::string Shown(const StateDifference& difference, const std::string& json) {
  if (json.empty()) return "unset";
  return difference.key.resource == "secrets" ? "a hidden value"
                                              : Brief(*ParseJson(json));
}

}  // namespace

std::vector<StateDifference> Differences(const Trace& ours, const Trace& theirs,
                                         const Scenario& scenario,
                                         const Noise& noise) {
  std::set<ObjectKey> touched;
  for (const Trace* trace : {&ours, &theirs}) {
    for (const Effect& effect : trace->effects) {
      if (!IsBookkeeping(effect.change.key.resource)) {
        touched.insert(effect.change.key);
      }
    }
  }
  Outliner our_outliner(ours, scenario, noise);
  Outliner their_outliner(theirs, scenario, noise);
  Outlines our_outlines = our_outliner.Of(touched, their_outliner);
  Outlines their_outlines = their_outliner.Of(touched, our_outliner);
  for (const auto& entry : their_outlines) our_outlines[entry.first];
  std::vector<StateDifference> differences;
  for (auto& [identity, group] : our_outlines) {
    CompareGroups(group, their_outlines[identity], differences);
  }
  std::erase_if(differences, [&](const StateDifference& difference) {
    return difference.kind == StateDifference::Kind::kField &&
           our_outliner.aliases().WithoutOutsideIds(difference.ours) ==
               their_outliner.aliases().WithoutOutsideIds(difference.theirs);
  });
  // Whole objects say more than fields, and a status only echoes the rest.
  const auto rank = [](const StateDifference& difference) {
    return std::pair(difference.kind,
                     absl::StartsWith(difference.path, "status"));
  };
  std::stable_sort(
      differences.begin(), differences.end(),
      [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  return differences;
}

void LearnNoise(const Trace& one, const Trace& other, const Scenario& scenario,
                Noise& noise) {
  for (const StateDifference& difference :
       Differences(one, other, scenario, noise)) {
    if (difference.kind != StateDifference::Kind::kField) {
      noise.names.insert(difference.key.resource);
    }
  }
  for (const StateDifference& difference :
       Differences(one, other, scenario, noise)) {
    if (difference.kind == StateDifference::Kind::kField) {
      noise.fields.insert(
          absl::StrCat(difference.key.resource, " ", difference.path));
    }
  }
}

Finding FindingFor(const StateDifference& difference, const Trace& trace,
                   absl::string_view check, absl::string_view other_run) {
  const std::string object = NameIn(trace, difference.key);
  std::string cause = difference.path;
  std::string message;
  uint64_t sequence = LastWrite(trace, difference.key);
  if (difference.kind == StateDifference::Kind::kExtra) {
    cause = "extra";
    for (const Effect& effect : trace.effects) {
      const Change& change = effect.change;
      if (change.type == Change::Type::kAdded && change.key == difference.key) {
        sequence = change.sequence;
      }
    }
    message =
        difference.theirs == "0"
            ? absl::StrCat(object, " exists at the end, but not ", other_run)
            : absl::StrCat(object, " is one too many: ", difference.ours,
                           " like it exist at the end, against ",
                           difference.theirs, " ", other_run);
  } else if (difference.kind == StateDifference::Kind::kMissing) {
    cause = "missing";
    message =
        absl::StrCat(object, " is missing at the end, but exists ", other_run);
  } else {
    message =
        absl::StrCat(difference.path, " of ", object, " ends as ",
                     Shown(difference, difference.ours), ", but as ",
                     Shown(difference, difference.theirs), " ", other_run);
  }
  return {absl::StrCat(check, "/", difference.key.resource, "/", cause),
          message, difference.key, sequence};
}

}  // namespace reckon::sim
