#include "sim/checks/history.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/catalog.h"
#include "engine/owners.h"
#include "model/object.h"
#include "sim/client/outside.h"

namespace reckon::sim {
namespace {

constexpr size_t kGeneratedSuffix = 5;
constexpr size_t kLongestName = 63;

}  // namespace

std::string NameIn(const Trace& trace, const ObjectKey& key) {
  const Kind* kind = trace.catalog->FindStorage(key.resource);
  ObjectKey named = key;
  if (kind != nullptr)
    named.resource = key.name.empty() ? kind->plural : kind->kind;
  return named.ToString();
}

const Value& OwnerIn(const State& state, const Trace& trace,
                     const ObjectKey& dependent, const Value& reference) {
  static const Value none = nullptr;
  const std::optional<ObjectKey> key =
      OwnerKey(reference, dependent, *trace.catalog);
  if (!key) return none;
  const Value& owner = state.Get(*key);
  return reference["uid"] == UidOf(owner) ? owner : none;
}

const ObjectKey* ParentOf(const Trace& trace, const Effect& effect) {
  const ReconcileRecord* reconcile =
      trace.FindReconcile(effect.author.reconcile);
  return reconcile == nullptr || reconcile->key.resource.empty()
             ? nullptr
             : &reconcile->key;
}

uint64_t LastWrite(const Trace& trace, const ObjectKey& key) {
  uint64_t sequence = 0;
  for (const Effect& effect : trace.effects) {
    if (effect.phase == Phase::kScenario && effect.change.key == key) {
      sequence = effect.change.sequence;
    }
  }
  return sequence;
}

bool Orphans(const Scenario& scenario) {
  return std::any_of(scenario.steps.begin(), scenario.steps.end(),
                     [](const Step& step) { return step.orphans(); });
}

bool HasGeneratedName(const Value& object) {
  const absl::string_view prefix =
      object["metadata"]["generateName"].as_string().substr(
          0, kLongestName - kGeneratedSuffix);
  return !prefix.empty() && absl::StartsWith(NameOf(object), prefix) &&
         NameOf(object).size() == prefix.size() + kGeneratedSuffix;
}

Aliases::Aliases(const Trace& trace, const Noise& noise) : noise_(noise) {
  for (const Effect& effect : trace.effects) {
    const Change& change = effect.change;
    if (change.type != Change::Type::kAdded ||
        IsBookkeeping(change.key.resource)) {
      continue;
    }
    const bool lasts = trace.at_rest && UidOf(trace.at_rest->Get(change.key)) ==
                                            UidOf(change.object);
    const auto add = [&](absl::string_view text, const std::string& alias) {
      if (text.size() < kTail) return;
      aliases_[text.substr(text.size() - kTail)].push_back(
          {std::string(text), alias, lasts});
    };
    if (change.key.resource == kOutsideStorage &&
        change.object.Has(kInventedId)) {
      const std::string service = change.object["service"].copy_string();
      services_[change.key.name] = service;
      outside_ids_.push_back(
          {change.object[kInventedId].copy_string(), service, lasts});
    }
    absl::string_view stem = change.key.name;
    const bool generated = HasGeneratedName(change.object);
    if (generated) stem.remove_suffix(kGeneratedSuffix);
    const std::string name = absl::StrCat(Replace(stem, /*mark_deleted=*/false),
                                          generated ? "*" : "");
    if (generated) add(change.key.name, name);
    add(UidOf(change.object),
        absl::StrCat("uid(",
                     noise.names.contains(change.key.resource) ? "*" : name,
                     ")"));
  }
  std::stable_sort(outside_ids_.begin(), outside_ids_.end(),
                   [](const Alias& a, const Alias& b) {
                     return a.invented.size() > b.invented.size();
                   });
}

ObjectKey Aliases::IdentityOf(const ObjectKey& key) const {
  if (key.resource == kOutsideStorage && services_.contains(key.name)) {
    return {key.resource, "", absl::StrCat(services_.at(key.name), ".*")};
  }
  return {key.resource, Replace(key.ns, /*mark_deleted=*/false),
          noise_.names.contains(key.resource)
              ? "*"
              : Replace(key.name, /*mark_deleted=*/false)};
}

std::string Aliases::Canonical(absl::string_view text) const {
  return Replace(text, /*mark_deleted=*/true);
}

std::string Aliases::WithoutOutsideIds(absl::string_view json) const {
  const auto is_edge = [&](size_t index) {
    return index == 0 || index == json.size() ||
           !absl::ascii_isalnum(json[index - 1]) ||
           !absl::ascii_isalnum(json[index]);
  };
  std::string result;
  for (size_t index = 0; index < json.size();) {
    const auto id = std::find_if(
        outside_ids_.begin(), outside_ids_.end(), [&](const Alias& each) {
          return !each.invented.empty() && is_edge(index) &&
                 absl::StartsWith(json.substr(index), each.invented) &&
                 is_edge(index + each.invented.size());
        });
    if (id == outside_ids_.end()) {
      result += json[index++];
      continue;
    }
    absl::StrAppend(&result, "id(", id->meaning, id->lasts ? ")" : " deleted)");
    index += id->invented.size();
  }
  return result;
}

// From the right, since one generated name may start with another.
std::string Aliases::Replace(absl::string_view text, bool mark_deleted) const {
  std::string result(text);
  for (size_t end = text.size(); end >= kTail;) {
    const Alias* match = nullptr;
    const auto found = aliases_.find(text.substr(end - kTail, kTail));
    if (found != aliases_.end()) {
      for (const Alias& alias : found->second) {
        if (absl::EndsWith(text.substr(0, end), alias.invented)) match = &alias;
      }
    }
    if (match == nullptr) {
      --end;
      continue;
    }
    end -= match->invented.size();
    result.replace(
        end, match->invented.size(),
        absl::StrCat(match->meaning,
                     mark_deleted && !match->lasts ? "(deleted)" : ""));
  }
  return result;
}

}  // namespace reckon::sim
