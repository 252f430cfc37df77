// Converting a custom resource between the versions of its definition.

#ifndef RECKON_ENGINE_CRD_CONVERSION_H_
#define RECKON_ENGINE_CRD_CONVERSION_H_

#include "absl/strings/string_view.h"
#include "engine/context.h"
#include "model/api_status.h"
#include "model/value.h"

namespace reckon {

// By the definition's strategy: None changes only the apiVersion, and Webhook
// asks the webhook and checks its answer. The result is not yet pruned.
ApiStatusOr<Value> ConvertCustomObject(const Value& object,
                                       absl::string_view api_version,
                                       const Value& definition,
                                       Context& context);

}  // namespace reckon

#endif  // RECKON_ENGINE_CRD_CONVERSION_H_
