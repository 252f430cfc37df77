#include "sim/checks/aliases.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/client/outside.h"

namespace reckon::sim {
namespace {

constexpr size_t kGeneratedSuffix = 5;
constexpr size_t kLongestName = 63;

}  // namespace

bool HasGeneratedName(const Value& object) {
  const absl::string_view prefix =
      object["metadata"]["generateName"].as_string().substr(
          0, kLongestName - kGeneratedSuffix);
  return !prefix.empty() && absl::StartsWith(NameOf(object), prefix) &&
         NameOf(object).size() == prefix.size() + kGeneratedSuffix;
}

Aliases::Aliases(const Trace& trace, std::set<std::string> varying_names)
    : varying_names_(std::move(varying_names)) {
  for (const Effect& effect : trace.effects) {
    const Change& change = effect.change;
    AddAssigned(effect);
    if (change.type != Change::Type::kAdded ||
        IsBookkeeping(change.key.resource)) {
      continue;
    }
    const std::string uid(UidOf(change.object));
    const auto add = [&](absl::string_view text, const std::string& alias) {
      if (text.size() < kTail) return;
      aliases_[text.substr(text.size() - kTail)].push_back(
          {std::string(text), alias, change.key, uid});
    };
    if (change.key.resource == kOutsideStorage &&
        change.object.Has(kInventedId)) {
      const std::string service = change.object["service"].copy_string();
      services_[change.key.name] = service;
      outside_ids_.push_back(
          {change.object[kInventedId].copy_string(), service, change.key, uid});
    }
    absl::string_view stem = change.key.name;
    const bool generated = HasGeneratedName(change.object);
    if (generated) stem.remove_suffix(kGeneratedSuffix);
    const std::string name =
        absl::StrCat(Replace(stem, nullptr), generated ? "*" : "");
    if (generated) add(change.key.name, name);
    add(UidOf(change.object),
        absl::StrCat("uid(",
                     varying_names_.contains(change.key.resource) ? "*" : name,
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
  return {
      key.resource, Replace(key.ns, nullptr),
      varying_names_.contains(key.resource) ? "*" : Replace(key.name, nullptr)};
}

bool Aliases::Alias::ExistsIn(const State& state) const {
  return UidOf(state.Get(key)) == uid;
}

void Aliases::AddAssigned(const Effect& effect) {
  const Change& change = effect.change;
  const Value& spec = change.object["spec"];
  if (change.key.resource == "services") {
    for (const Value& address : spec["clusterIPs"].items()) {
      if (address != "None")
        assigned_[address.as_string()] =
            absl::StrCat("address(", change.key.name, ")");
    }
  }
  if (change.key.resource != "pods") return;
  for (const Value& volume : spec["volumes"].items()) {
    if (absl::StartsWith(volume["name"].as_string(), "kube-api-access-"))
      assigned_[volume["name"].as_string()] = "kube-api-access-*";
  }
  if (effect.author.origin.role != Role::kBuiltIn ||
      change.type != Change::Type::kModified)
    return;
  if (change.previous["spec"]["nodeName"] != spec["nodeName"]) {
    assigned_[spec["nodeName"].as_string()] =
        "(a Node that the scheduler chose)";
  }
  if (const Value& host = change.object["status"]["hostIP"]; !host.empty())
    assigned_[host.as_string()] = "(the address of a Pod's Node)";
}

std::string Aliases::Canonical(absl::string_view text,
                               const State& state) const {
  const auto assigned = assigned_.find(text);
  return assigned != assigned_.end() ? assigned->second : Replace(text, &state);
}

std::string Aliases::WithoutOutsideIds(absl::string_view json,
                                       const State& state) const {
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
    absl::StrAppend(&result, "id(", id->meaning,
                    id->ExistsIn(state) ? ")" : " deleted)");
    index += id->invented.size();
  }
  return result;
}

// From the right, since one generated name may start with another.
std::string Aliases::Replace(absl::string_view text, const State* state) const {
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
        absl::StrCat(
            match->meaning,
            state != nullptr && !match->ExistsIn(*state) ? "(deleted)" : ""));
  }
  return result;
}

}  // namespace reckon::sim
