// What differs between two versions of an object.

#ifndef RECKON_SIM_RUN_FIELD_CHANGES_H_
#define RECKON_SIM_RUN_FIELD_CHANGES_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "model/value.h"

namespace reckon::sim {

struct FieldChange {
  // "spec.replicas", "status.conditions[Ready].status".
  std::string path;
  Value before;
  Value after;
};

// Leaves out resourceVersion, generation and managedFields, which follow from
// the rest.
std::vector<FieldChange> ChangedFields(const Value& before, const Value& after);

// The name or type that tells a list's item from the others; may be empty.
absl::string_view ItemKey(const Value& item);
// RFC 3339, or as Python and Go print a time: with a space, or with no zone.
bool IsTimestamp(const Value& value);
// Whether `path` is one of `paths`, or lies under one.
bool IsUnder(absl::string_view path, absl::Span<const std::string> paths);
// `object` without each finalizer that `paths` has as
// "metadata.finalizers[NAME]".
Value WithoutIgnoredFinalizers(const Value& object,
                               absl::Span<const std::string> paths);
// JSON cut to fit a line, or "unset".
std::string Brief(const Value& value);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_FIELD_CHANGES_H_
