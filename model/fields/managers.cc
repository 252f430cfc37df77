#include "model/fields/managers.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "model/base/object_edit.h"
#include "model/meta/field_error.h"

namespace reckon {
namespace {

constexpr int kMaxUpdaters = 10;
constexpr absl::string_view kAncientChanges = "ancient-changes";

Manager ReadManager(const Value& entry) {
  return {.name = entry["manager"].as_string(),
          .applies = entry["operation"].as_string() == "Apply",
          .api_version = entry["apiVersion"].as_string(),
          .subresource = entry["subresource"].as_string(),
          .time = entry["time"],
          .fields = FieldSet::FromValue(entry["fieldsV1"]),
          .entry = entry};
}

Value WriteManager(const Manager& manager) {
  Value entry = manager.entry;
  if (entry.is_null()) {
    entry =
        Value::Object({{"fieldsType", "FieldsV1"},
                       {"operation", manager.applies ? "Apply" : "Update"}});
  }
  for (const auto& [key, text] :
       {std::pair("apiVersion", manager.api_version),
        std::pair("manager", manager.name),
        std::pair("subresource", manager.subresource)}) {
    if (entry[key].as_string() != text) entry = entry.With(key, text);
  }
  return entry.With("fieldsV1", manager.fields.ToValue())
      .WithPathOrWithout({"time"}, manager.time);
}

void SortByIdentity(Managers& managers) {
  const auto not_before = [](const Manager& left, const Manager& right) {
    return !(left.Identity() < right.Identity());
  };
  if (std::adjacent_find(managers.begin(), managers.end(), not_before) ==
      managers.end()) {
    return;
  }
  std::reverse(managers.begin(), managers.end());
  std::stable_sort(managers.begin(), managers.end(),
                   [&](const Manager& left, const Manager& right) {
                     return !not_before(left, right);
                   });
  managers.erase(std::unique(managers.begin(), managers.end(), not_before),
                 managers.end());
}

// Canonical timestamps sort as text, with an absent one first.
auto ServedOrder(const Manager& manager) {
  return std::tuple(!manager.applies, manager.time.as_string(), manager.name,
                    manager.api_version, manager.subresource);
}

void SortAsServed(Managers& managers) {
  std::sort(managers.begin(), managers.end(),
            [](const Manager& left, const Manager& right) {
              return ServedOrder(left) < ServedOrder(right);
            });
}

void DropEmpty(Managers& managers) {
  std::erase_if(managers,
                [](const Manager& manager) { return manager.fields.empty(); });
}

}  // namespace

std::string Manager::Describe() const {
  std::string text = Quoted(name);
  if (!subresource.empty()) {
    absl::StrAppend(&text, " with subresource ", Quoted(subresource));
  }
  if (!applies) absl::StrAppend(&text, " using ", api_version);
  return text;
}

const Value& ManagedFieldsOf(const Value& object) {
  return object["metadata"]["managedFields"];
}

Managers ReadManagers(const Value& entries) {
  Managers managers;
  managers.reserve(entries.items().size() + 1);
  for (const Value& entry : entries.items()) {
    managers.push_back(ReadManager(entry));
  }
  SortByIdentity(managers);
  return managers;
}

Managers ParseManagers(const Value& entries) {
  Managers managers;
  for (const Value& entry : entries.items()) {
    Manager manager = ReadManager(entry);
    std::optional<FieldSet> fields = FieldSet::Parse(entry["fieldsV1"]);
    if (!fields || manager.api_version.empty() ||
        entry["fieldsType"] != "FieldsV1" ||
        (!manager.applies && entry["operation"] != "Update")) {
      return {};
    }
    if (*fields != manager.fields) manager.fields = *std::move(fields);
    managers.push_back(std::move(manager));
  }
  SortByIdentity(managers);
  return managers;
}

Value WriteManagers(Managers managers, const Value& previous) {
  DropEmpty(managers);
  if (managers.empty()) return nullptr;
  SortAsServed(managers);
  std::vector<Value> entries;
  entries.reserve(managers.size());
  for (const Manager& manager : managers) {
    entries.push_back(WriteManager(manager));
  }
  return ArraySharing(previous, std::move(entries));
}

Manager& FindOrAdd(Managers& managers, const Manager& wanted) {
  for (Manager& manager : managers) {
    if (manager.Identity() == wanted.Identity()) return manager;
  }
  return managers.emplace_back(wanted);
}

void CapUpdaters(Managers& managers) {
  if (managers.size() <= kMaxUpdaters) return;
  DropEmpty(managers);
  SortAsServed(managers);
  auto updater = std::partition_point(
      managers.begin(), managers.end(),
      [](const Manager& manager) { return manager.applies; });
  ptrdiff_t excess = managers.end() - updater - kMaxUpdaters;

  // Sets of different versions cannot be joined, so each has its own bucket:
  // an existing one, or else its oldest updater, renamed.
  absl::flat_hash_map<absl::string_view, Manager*> buckets;
  for (auto old = updater; old != managers.end(); ++old) {
    if (old->name == kAncientChanges && old->subresource.empty()) {
      buckets[old->api_version] = &*old;
    }
  }
  absl::flat_hash_map<absl::string_view, Manager*> oldest;
  for (; updater != managers.end() && excess > 0; ++updater) {
    const auto [first, is_first] =
        oldest.emplace(updater->api_version, &*updater);
    if (is_first) continue;
    Manager* bucket =
        buckets.emplace(updater->api_version, first->second).first->second;
    if (bucket == &*updater)
      bucket = buckets[updater->api_version] = first->second;
    *bucket = {.name = kAncientChanges,
               .api_version = updater->api_version,
               .time = updater->time,
               .fields = bucket->fields | std::exchange(updater->fields, {})};
    --excess;
  }
}

}  // namespace reckon
