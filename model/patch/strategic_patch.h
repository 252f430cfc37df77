// Strategic merge patch, with all of its directives.

#ifndef RECKON_MODEL_PATCH_STRATEGIC_PATCH_H_
#define RECKON_MODEL_PATCH_STRATEGIC_PATCH_H_

#include "model/api_status.h"
#include "model/schema.h"
#include "model/value.h"

namespace reckon {

// Refuses as the API server does.
ApiStatusOr<Value> ApplyStrategicPatch(const Value& document,
                                       const Value& patch,
                                       const Schema& schema);

}  // namespace reckon

#endif  // RECKON_MODEL_PATCH_STRATEGIC_PATCH_H_
