// What webhooks and policies share when they change an object.

#ifndef RECKON_ENGINE_ADMISSION_PATCHED_OBJECT_H_
#define RECKON_ENGINE_ADMISSION_PATCHED_OBJECT_H_

#include <string>
#include <vector>

#include "engine/admission/webhook_review.h"
#include "model/schema.h"

namespace reckon {

// Of the view's object, which on a subresource may be a Scale or the like.
const Schema* SchemaOfBody(const WebhookView& view);

// A changed copy of the view's object, made canonical. The paths of the fields
// that this drops go to `unknown_fields`, which may be null.
ApiStatusOr<Value> InRequestVersion(Value object, const WebhookView& view,
                                    std::vector<std::string>* unknown_fields);

// For a JSON patch that does not apply. The operation is null if it is unclear.
Value FailingOperation(Value object, const Value& patch);
std::string WhyPatchFails(const Value& object, const Value& patch);

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_PATCHED_OBJECT_H_
