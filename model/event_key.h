// Between an object's key and the message that holds it in an event.

#ifndef RECKON_MODEL_EVENT_KEY_H_
#define RECKON_MODEL_EVENT_KEY_H_

#include "model/event.pb.h"
#include "model/object_key.h"

namespace reckon {

inline ObjectKey ToObjectKey(const proto::Key& message) {
  return {message.resource(), message.namespace_name(), message.name()};
}

inline void SetKey(const ObjectKey& key, proto::Key& message) {
  message.set_resource(key.resource);
  message.set_namespace_name(key.ns);
  message.set_name(key.name);
}

}  // namespace reckon

#endif  // RECKON_MODEL_EVENT_KEY_H_
