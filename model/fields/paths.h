// The field sets of values, and values cut down by field sets.

#ifndef RECKON_MODEL_FIELDS_PATHS_H_
#define RECKON_MODEL_FIELDS_PATHS_H_

#include "model/fields/field_set.h"
#include "model/fields/shape.h"
#include "model/value.h"

namespace reckon {

// What applying `value` claims: its leaves, list items and map keys, but a
// struct's field only where nothing lies beneath it.
FieldSet AppliedPaths(const Shape& shape, const Value& value);

struct FieldChanges {
  FieldSet changed;  // Added or modified.
  FieldSet removed;
};

// Takes time only where the two share no structure.
FieldChanges CompareFields(const Shape& shape, const Value& before,
                           const Value& after);

// `set`, and each field of a struct that it passes through.
FieldSet WithEnclosingFields(const Shape& shape, const FieldSet& set);

// After a schema has made a field atomic, owning a part is owning the whole.
// Looks only along the paths of `where`.
FieldSet CollapseAtomicFields(const Shape& shape, const FieldSet& set,
                              const FieldSet& where);

// An object or list that this leaves empty becomes null.
Value WithoutPaths(const Shape& shape, const Value& value, const FieldSet& set);

}  // namespace reckon

#endif  // RECKON_MODEL_FIELDS_PATHS_H_
