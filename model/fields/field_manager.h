// Who owns which field: managedFields, and server-side apply.

#ifndef RECKON_MODEL_FIELDS_FIELD_MANAGER_H_
#define RECKON_MODEL_FIELDS_FIELD_MANAGER_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "model/api_status.h"
#include "model/meta/field_error.h"
#include "model/schema.h"
#include "model/value.h"

namespace reckon {

inline constexpr size_t kMaxManagerBytes = 128;

// An object in another API version, with that version's schema.
struct VersionedObject {
  Value object;
  const Schema* schema = nullptr;  // Null if the version is gone.
};

// One write, as field ownership sees it.
struct ManagedWrite {
  absl::string_view manager;
  absl::string_view subresource;
  absl::string_view api_version;
  absl::Time now;
  const Schema* schema = nullptr;
  // The kind with nothing set: what a create is compared with.
  Value blank;
  // Dotted paths that this endpoint does not store, so that no manager gains
  // them: "status" on the object itself, "spec" on /status.
  absl::Span<const std::string> ignored_fields;
  // Whether a custom kind ignores them in its other versions too.
  bool ignores_in_every_version = false;
  // Whether the schema may have changed since the object was last written.
  bool schema_is_newer = false;
  // An update that cannot be tracked otherwise drops all managedFields.
  bool keeps_owners_on_failure = false;
  // For entries of other API versions. If unset, they have this one's shape.
  std::function<ApiStatusOr<VersionedObject>(const Value& object,
                                             absl::string_view api_version)>
      convert;
};

// `updated`, with managedFields that record its changes from `live`, which is
// null for a create.
Value TrackUpdate(const ManagedWrite& write, const Value& live,
                  const Value& updated);

// `live` with `configuration` applied and managedFields to match, or the
// conflicts. `live` is null for a create.
ApiStatusOr<Value> Apply(const ManagedWrite& write, const Value& live,
                         const Value& configuration, bool force);

// `updated` with the managedFields of `live`, if only their times differ.
Value KeepManagerTimesIfUnchanged(const Value& live, const Value& updated);

// A Scale owns spec.replicas where its parent has `replicas_path`. The first
// gives a Scale's managedFields, the second the parent's after a write to it.
Value ManagedFieldsForScale(const Value& parent, Value::Path replicas_path);
Value ManagedFieldsFromScale(const Value& parent, const Value& scale,
                             Value::Path replicas_path);

// A manager's name, in a request's options or in an entry.
void ValidateManagerName(absl::string_view name, const FieldPath& path,
                         FieldErrors& errors);
// What TrackUpdate lets through of the entries that a client sent.
void ValidateManagedFields(const Value& entries, const FieldPath& path,
                           FieldErrors& errors);

}  // namespace reckon

#endif  // RECKON_MODEL_FIELDS_FIELD_MANAGER_H_
