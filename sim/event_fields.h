// Between the simulator's types and the messages of the log.

#ifndef RECKON_SIM_EVENT_FIELDS_H_
#define RECKON_SIM_EVENT_FIELDS_H_

#include "model/event.pb.h"
#include "model/object_key.h"
#include "sim/choice.h"

namespace reckon::sim {

inline void SetKey(const ObjectKey& key, proto::Key& message) {
  message.set_resource(key.resource);
  message.set_namespace_name(key.ns);
  message.set_name(key.name);
}

inline ObjectKey KeyFrom(const proto::Key& message) {
  return {message.resource(), message.namespace_name(), message.name()};
}

inline void SetChoice(const Choice& choice, proto::Choice& message) {
  message.set_kind(std::string(ChoiceKindName(choice.kind)));
  message.set_at(choice.at);
  message.set_until(choice.until);
  message.set_process(choice.process);
  message.set_resource(choice.resource);
  message.set_amount(choice.amount);
}

}  // namespace reckon::sim

#endif  // RECKON_SIM_EVENT_FIELDS_H_
