// Ownership of the replica count, between an object and its Scale.

#include <algorithm>
#include <utility>

#include "model/fields/field_manager.h"
#include "model/fields/managers.h"

namespace reckon {

Value ManagedFieldsForScale(const Value& parent, Value::Path replicas_path) {
  const FieldSet replicas = FieldSet::Of(replicas_path);
  Managers owners;
  for (Manager& manager : ReadManagers(ManagedFieldsOf(parent))) {
    if ((manager.fields & replicas).empty()) continue;
    manager.api_version = "autoscaling/v1";
    manager.fields = FieldSet::Of({"spec", "replicas"});
    owners.push_back(std::move(manager));
  }
  return WriteManagers(std::move(owners), nullptr);
}

Value ManagedFieldsFromScale(const Value& parent, const Value& scale,
                             Value::Path replicas_path) {
  const FieldSet replicas = FieldSet::Of(replicas_path);
  Managers managers = ReadManagers(ManagedFieldsOf(parent));
  Managers in_scale = ReadManagers(ManagedFieldsOf(scale));
  for (Manager& manager : managers) {
    if ((manager.fields & replicas).empty()) continue;
    const size_t kept = std::erase_if(in_scale, [&](const Manager& owner) {
      return owner.Identity() == manager.Identity();
    });
    if (kept == 0) manager.fields = manager.fields - replicas;
  }
  // As in Kubernetes, these are told from the parent's by the Scale's version,
  // so an updater that still owns the count gets an entry for that alone.
  for (Manager& owner : in_scale) {
    if ((owner.fields & FieldSet::Of({"spec", "replicas"})).empty()) continue;
    Manager& entry = FindOrAdd(managers, owner);
    entry.fields = replicas;
    entry.api_version = parent["apiVersion"].as_string();
    if (entry.entry.SameAs(owner.entry)) entry.time = nullptr;
  }
  return WriteManagers(std::move(managers), ManagedFieldsOf(parent));
}

}  // namespace reckon
