#include "model/fields/ownership.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "model/base/timestamp.h"
#include "model/fields/paths.h"
#include "model/json.h"

namespace reckon {
namespace {

// A change as the managers of one API version see it.
struct VersionedChanges {
  absl::string_view api_version;
  const Schema* schema = nullptr;  // Null if the version is gone.
  FieldChanges fields;
};

ApiStatusOr<VersionedChanges> ChangesIn(const ManagedWrite& write,
                                        absl::string_view api_version,
                                        const Value& before,
                                        const Value& after) {
  RECKON_ASSIGN_OR_RETURN(const VersionedObject old,
                          InVersion(write, before, api_version));
  if (old.schema == nullptr) return VersionedChanges{api_version};
  RECKON_ASSIGN_OR_RETURN(const VersionedObject now,
                          InVersion(write, after, api_version));
  FieldChanges fields =
      CompareFields(Shape(old.schema), old.object, now.object);
  if (api_version == write.api_version || write.ignores_in_every_version ||
      !write.schema->name.empty()) {
    fields = {WithoutIgnored(write, std::move(fields.changed)),
              WithoutIgnored(write, std::move(fields.removed))};
  }
  return VersionedChanges{api_version, old.schema, std::move(fields)};
}

}  // namespace

ApiStatusOr<VersionedObject> InVersion(const ManagedWrite& write,
                                       const Value& object,
                                       absl::string_view api_version) {
  if (api_version == write.api_version || !write.convert) {
    return VersionedObject{object, write.schema};
  }
  RECKON_ASSIGN_OR_RETURN(VersionedObject converted,
                          write.convert(object, api_version));
  // A repeated key is tolerated in the write's own version only.
  const std::string misfits =
      Shape(converted.schema)
          .Misfits(converted.object, nullptr, /*allow_duplicates=*/false);
  if (misfits.empty()) return converted;
  return ApiStatus::Unclassified("failed to convert new object: " + misfits);
}

FieldSet WithoutIgnored(const ManagedWrite& write, FieldSet set) {
  for (const std::string& path : write.ignored_fields) {
    set = set.WithoutTree(path);
  }
  return set;
}

FieldSet WithoutIdentity(const FieldSet& set) {
  static const auto* const identity = new FieldSet(FieldSet::FromValue(Json(R"({
    "f:apiVersion": {}, "f:kind": {},
    "f:metadata": {".": {}, "f:clusterName": {}, "f:creationTimestamp": {},
      "f:generation": {}, "f:managedFields": {}, "f:name": {},
      "f:namespace": {}, "f:resourceVersion": {}, "f:selfLink": {},
      "f:uid": {}}})")));
  return set - (*identity & set);
}

ApiStatusOr<Managers> Dispossess(const ManagedWrite& write, const Value& before,
                                 const Value& after, const Manager& actor,
                                 Managers& managers, FieldSet* changed) {
  RECKON_ASSIGN_OR_RETURN(const VersionedChanges own,
                          ChangesIn(write, write.api_version, before, after));
  std::vector<VersionedChanges> others;
  Managers losers;
  for (Manager& manager : managers) {
    const bool is_actor = manager.Identity() == actor.Identity();
    if (is_actor && actor.applies) continue;
    const VersionedChanges* seen = &own;
    for (const VersionedChanges& other : others) {
      if (other.api_version == manager.api_version) seen = &other;
    }
    if (seen->api_version != manager.api_version) {
      RECKON_ASSIGN_OR_RETURN(
          VersionedChanges other,
          ChangesIn(write, manager.api_version, before, after));
      seen = &others.emplace_back(std::move(other));
    }
    if (seen->schema == nullptr) {
      manager.fields = {};
      continue;
    }
    const FieldChanges& changes = seen->fields;
    manager.fields = CollapseAtomicFields(
        Shape(seen->schema), manager.fields,
        write.schema_is_newer ? manager.fields
                              : changes.changed | changes.removed);
    // An updater would get back at once what it changed.
    FieldSet lost = is_actor ? FieldSet() : manager.fields & changes.changed;
    manager.fields = manager.fields - lost - changes.removed;
    if (!lost.empty()) losers.emplace_back(manager).fields = std::move(lost);
  }
  if (changed != nullptr) *changed = own.fields.changed;
  return losers;
}

ApiStatus RecordUpdate(const ManagedWrite& write, const Manager& updater,
                       const Value& before, const Value& after,
                       Managers& managers) {
  FieldSet changed;
  RECKON_RETURN_IF_ERROR(
      Dispossess(write, before, after, updater, managers, &changed).status());
  changed = WithoutIdentity(changed);
  if (!changed.empty()) {
    Manager& entry = FindOrAdd(managers, updater);
    entry.fields = entry.fields | changed;
    entry.time = FormatTimestamp(write.now);
  }
  CapUpdaters(managers);
  return {};
}

Manager ActorOf(const ManagedWrite& write, bool applies) {
  return {.name = write.manager.empty() ? "unknown" : write.manager,
          .applies = applies,
          .api_version = write.api_version,
          .subresource = write.subresource};
}

}  // namespace reckon
