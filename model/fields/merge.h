// Laying an applied configuration over an object.

#ifndef RECKON_MODEL_FIELDS_MERGE_H_
#define RECKON_MODEL_FIELDS_MERGE_H_

#include "model/fields/shape.h"
#include "model/value.h"

namespace reckon {

// Removes nothing, and shares with `live` every subtree that stays equal. Both
// must fit `shape`, and `applied` must repeat no key in a list.
Value MergeApplied(const Shape& shape, const Value& live, const Value& applied);

}  // namespace reckon

#endif  // RECKON_MODEL_FIELDS_MERGE_H_
