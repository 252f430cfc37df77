// JSON patch, RFC 6902, as Kubernetes departs from it.

#ifndef RECKON_MODEL_PATCH_JSON_PATCH_H_
#define RECKON_MODEL_PATCH_JSON_PATCH_H_

#include "model/api_status.h"
#include "model/value.h"

namespace reckon {

// Refuses as the API server does.
ApiStatusOr<Value> ApplyJsonPatch(const Value& document, const Value& patch);

// The refusal of a well-formed patch that cannot be applied. It names no cause.
ApiStatus PatchRejected();

}  // namespace reckon

#endif  // RECKON_MODEL_PATCH_JSON_PATCH_H_
