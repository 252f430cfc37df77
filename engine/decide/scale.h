// The /scale subresource: a view of an object's replicas.

#ifndef RECKON_ENGINE_DECIDE_SCALE_H_
#define RECKON_ENGINE_DECIDE_SCALE_H_

#include "engine/kind.h"
#include "model/api_status.h"

namespace reckon {

// The Scale of a served object, as a client reads it.
ApiStatusOr<Value> ScaleOf(const Kind& kind, const Value& parent);

// The Scale that a write starts from: with the owners of its replicas.
ApiStatusOr<Value> EditableScaleOf(const Kind& kind, const Value& parent);

// The parent with what was written to its Scale, ready to be stored.
ApiStatusOr<Value> WithScale(const Kind& kind, const Value& parent,
                             const Value& scale);

}  // namespace reckon

#endif  // RECKON_ENGINE_DECIDE_SCALE_H_
