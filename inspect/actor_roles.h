// What part the actor of an event plays, in a log that may not say.

#ifndef RECKON_INSPECT_ACTOR_ROLES_H_
#define RECKON_INSPECT_ACTOR_ROLES_H_

#include "engine/request.h"
#include "model/event.pb.h"

namespace reckon {

class ActorRoles {
 public:
  // Give it the events in order, since only a request's first says who asked.
  Role Of(const proto::Event& event);

 private:
  Role last_ = Role::kBuiltIn;
};

}  // namespace reckon

#endif  // RECKON_INSPECT_ACTOR_ROLES_H_
