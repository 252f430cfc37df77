// JSON merge patch, RFC 7386.

#ifndef RECKON_MODEL_PATCH_MERGE_PATCH_H_
#define RECKON_MODEL_PATCH_MERGE_PATCH_H_

#include "model/value.h"

namespace reckon {

// The result shares with `document` every subtree that the patch leaves equal.
Value ApplyMergePatch(const Value& document, const Value& patch);

// The patch that turns one object into another: {} if they are equal.
Value CreateMergePatch(const Value& from, const Value& to);

// Drops null members at every depth, inside lists too, as a patch does from
// what it adds. Null items stay.
Value WithoutNullMembers(const Value& value);

}  // namespace reckon

#endif  // RECKON_MODEL_PATCH_MERGE_PATCH_H_
