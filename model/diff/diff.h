// What differs between two versions of an object. The debugger and the
// checks share it.

#ifndef RECKON_MODEL_DIFF_DIFF_H_
#define RECKON_MODEL_DIFF_DIFF_H_

#include <optional>
#include <vector>

#include "model/diff/field_path.h"
#include "model/schema.h"
#include "model/value.h"

namespace reckon {

struct Difference {
  // An item's index is its new one, or its old one if it was removed.
  KeyedPath path;
  std::optional<Value> before;  // Absent if it was added.
  std::optional<Value> after;   // Absent if it was removed.
  // Only the order of this list changed: the values list its items' keys.
  bool reordered = false;
  const Schema* schema = nullptr;  // Of the values or the list, if known.
};

struct DiffOptions {
  // Kind::schema, for the keys of lists. Without it they are guessed.
  const Schema* schema = nullptr;
  // Whether to compare metadata.resourceVersion and managedFields.
  bool bookkeeping = false;
};

// In order of path, with list items matched as MatchItems does. If either
// object is null, the one difference is the other, whole.
std::vector<Difference> DiffObjects(const Value& before, const Value& after,
                                    const DiffOptions& options = {});

// What the differences did to these fields. No fields means all.
std::vector<Difference> Narrow(const std::vector<Difference>& differences,
                               const std::vector<FieldPattern>& fields);

Value DifferencesAsJson(const std::vector<Difference>& differences);

// Without metadata.resourceVersion and managedFields.
Value WithoutBookkeeping(const Value& object);

}  // namespace reckon

#endif  // RECKON_MODEL_DIFF_DIFF_H_
