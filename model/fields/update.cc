// Ownership after a create, an update or a patch that is not an apply.

#include <utility>
#include <vector>

#include "model/fields/field_manager.h"
#include "model/fields/managers.h"
#include "model/fields/ownership.h"
#include "model/fields/shape.h"
#include "model/object.h"

namespace reckon {
namespace {

// [] or [{}].
bool AsksForReset(const Value& entries) {
  return entries.is_array() && entries.size() <= 1 && entries.item(0).empty();
}

// A client may rewrite the entries, except through a subresource.
Managers StartingManagers(const ManagedWrite& write, const Value& live,
                          const Value& sent) {
  if (write.subresource.empty() && !sent.SameAs(live)) {
    if (AsksForReset(sent)) return {};
    if (Managers managers = ParseManagers(sent); !managers.empty()) {
      return managers;
    }
  }
  return ReadManagers(live);
}

}  // namespace

Value TrackUpdate(const ManagedWrite& write, const Value& live,
                  const Value& updated) {
  const Value& live_entries = ManagedFieldsOf(live);
  Managers managers =
      StartingManagers(write, live_entries, ManagedFieldsOf(updated));
  const Value& before = live.is_null() ? write.blank : live;
  const Value after = WithMetadata(updated, "managedFields", live_entries);
  if (!live.is_null() && managers.empty())
    return WithMetadata(after, "managedFields", nullptr);
  // Kubernetes gives up on ownership rather than refuse an update over it.
  const bool tracked =
      after["apiVersion"] == before["apiVersion"] &&
      Shape(write.schema).Misfits(after, before, true).empty() &&
      RecordUpdate(write, ActorOf(write, false), before, after, managers).ok();
  if (!tracked && write.keeps_owners_on_failure) return after;
  return WithMetadata(
      after, "managedFields",
      tracked ? WriteManagers(std::move(managers), live_entries) : nullptr);
}

Value KeepManagerTimesIfUnchanged(const Value& live, const Value& updated) {
  const Value& before = ManagedFieldsOf(live);
  const Value& after = ManagedFieldsOf(updated);
  if (before.SameAs(after) || before.size() != after.size()) return updated;
  for (size_t i = 0; i < before.items().size(); ++i) {
    const Value& old = before.item(i);
    if (old != after.item(i).WithPathOrWithout({"time"}, old["time"])) {
      return updated;
    }
  }
  Value restored = WithMetadata(updated, "managedFields", before);
  return restored == live ? restored : updated;
}

}  // namespace reckon
