// Pruning and defaulting: the form that a schema gives a custom resource.

#ifndef RECKON_MODEL_CRD_CANONICAL_H_
#define RECKON_MODEL_CRD_CANONICAL_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "model/crd/custom_schema.h"
#include "model/value.h"

namespace reckon {

// Each drops unknown fields and the nulls that are not allowed, and shares with
// its input all that it leaves alone. `canonical` is an earlier result under
// this schema, with defaults, or null; what is shared with it is skipped.

// For what a client sent. Applies defaults, gives metadata (also that of
// embedded resources) its typed form, and adds the paths that it drops to
// `unknown_fields`, which may be null. Malformed metadata is an error.
absl::StatusOr<Value> DecodeCustomObject(
    const Value& object, const CustomSchema& schema, const Value& canonical,
    std::vector<std::string>* unknown_fields);

// For what was stored, perhaps under an earlier schema. Applies defaults, drops
// malformed embedded metadata and makes whole numbers integers.
Value ReadCustomObject(const Value& object, const CustomSchema& schema,
                       const Value& canonical);

// For the result of a conversion, or any part of an object. Applies no default.
Value PruneCustomValue(const Value& value, const CustomSchema& schema,
                       std::vector<std::string>* unknown_fields = nullptr);

}  // namespace reckon

#endif  // RECKON_MODEL_CRD_CANONICAL_H_
