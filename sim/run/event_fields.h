// Between the simulator's types and the messages of the log.

#ifndef RECKON_SIM_RUN_EVENT_FIELDS_H_
#define RECKON_SIM_RUN_EVENT_FIELDS_H_

#include "model/event.pb.h"
#include "sim/choice.h"

namespace reckon::sim {

inline void SetChoice(const Choice& choice, proto::Choice& message) {
  message.set_kind(std::string(ChoiceKindName(choice.kind)));
  message.set_at(choice.at);
  message.set_until(choice.until);
  message.set_process(choice.process);
  message.set_resource(choice.resource);
  message.set_amount(choice.amount);
}

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_EVENT_FIELDS_H_
