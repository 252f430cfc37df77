// How a change to an object moves fields between its managers.

#ifndef RECKON_MODEL_FIELDS_OWNERSHIP_H_
#define RECKON_MODEL_FIELDS_OWNERSHIP_H_

#include <string>

#include "absl/strings/string_view.h"
#include "model/api_status.h"
#include "model/fields/field_manager.h"
#include "model/fields/managers.h"

namespace reckon {

// `object`, which is in the write's version or in `api_version`, in the latter.
ApiStatusOr<VersionedObject> InVersion(const ManagedWrite& write,
                                       const Value& object,
                                       absl::string_view api_version);

// `set` without what the write's endpoint does not store.
FieldSet WithoutIgnored(const ManagedWrite& write, FieldSet set);
// `set` without the paths that nobody owns, such as metadata.name.
FieldSet WithoutIdentity(const FieldSet& set);

// Takes from each of `managers` but `actor` what has changed or gone between
// `before` and `after`. Gives those who lost a changed field, with such fields.
ApiStatusOr<Managers> Dispossess(const ManagedWrite& write, const Value& before,
                                 const Value& after, const Manager& actor,
                                 Managers& managers,
                                 FieldSet* changed = nullptr);

// Records in `managers` that `updater` turned `before` into `after`.
ApiStatus RecordUpdate(const ManagedWrite& write, const Manager& updater,
                       const Value& before, const Value& after,
                       Managers& managers);

// The write's own entry, with no fields or time yet.
Manager ActorOf(const ManagedWrite& write, bool applies);

}  // namespace reckon

#endif  // RECKON_MODEL_FIELDS_OWNERSHIP_H_
