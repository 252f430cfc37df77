// The fields that differ between two versions of an object, one leaf at a time.

#ifndef RECKON_SIM_RUN_FIELD_CHANGES_H_
#define RECKON_SIM_RUN_FIELD_CHANGES_H_

#include <optional>
#include <string>
#include <vector>

#include "model/diff/diff.h"
#include "model/value.h"

namespace reckon::sim {

struct FieldChange {
  KeyedPath path;
  // KeyedPath::ToShortString.
  std::string field;
  // Null where it is unset.
  Value before;
  Value after;
  // If it comes or goes with a whole item of a list: the list's field.
  std::string resized_list;
  // Only the order of this list differs. `schema` is the list's.
  bool reordered = false;
  const Schema* schema = nullptr;
};

// DiffObjects, with what is added or removed taken apart. Leaves out
// resourceVersion, generation and managedFields, which follow from the rest.
std::vector<FieldChange> ChangedFields(const Value& before, const Value& after,
                                       const Schema* schema = nullptr);

// Whether a short path is `outer`, or lies within it.
bool IsUnder(absl::string_view field, absl::string_view outer);
// RFC 3339, or as Python and Go print a time: with a space, or with no zone.
bool IsTimestamp(const Value& value);
// JSON cut to fit a line, or "unset".
std::string Brief(const Value& value);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_FIELD_CHANGES_H_
