// The entries of metadata.managedFields.

#ifndef RECKON_MODEL_FIELDS_MANAGERS_H_
#define RECKON_MODEL_FIELDS_MANAGERS_H_

#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/fields/field_set.h"
#include "model/value.h"

namespace reckon {

// Views the values that it was read from, or the write that it stands for.
struct Manager {
  // An applier has one entry whatever its version; an updater one for each.
  // Compares as Kubernetes orders the managers in a conflict.
  auto Identity() const {
    return std::tuple(name, !applies, applies ? "" : api_version,
                      subresource.empty(), subresource);
  }
  // `"name" with subresource "status" using v1`.
  std::string Describe() const;

  absl::string_view name;
  bool applies = false;
  absl::string_view api_version;
  absl::string_view subresource;
  Value time;  // A timestamp, or null.
  FieldSet fields;
  Value entry;  // What it was read from, if anything, to share structure with.
};

using Managers = std::vector<Manager>;

const Value& ManagedFieldsOf(const Value& object);

// From entries that the server wrote, in order of identity. Of two with one
// identity the later counts.
Managers ReadManagers(const Value& entries);
// From a client's entries; none if any is malformed.
Managers ParseManagers(const Value& entries);
// In the order that the API serves, without those that own nothing. Null if
// none is left, and `previous` itself if nothing has changed.
Value WriteManagers(Managers managers, const Value& previous);

// The one with the identity of `wanted`, which is added if there is none.
Manager& FindOrAdd(Managers& managers, const Manager& wanted);

// Folds the oldest updaters into "ancient-changes" until ten are left.
void CapUpdaters(Managers& managers);

}  // namespace reckon

#endif  // RECKON_MODEL_FIELDS_MANAGERS_H_
