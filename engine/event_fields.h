// Between the parts of a request and the messages that hold them in an event.

#ifndef RECKON_ENGINE_EVENT_FIELDS_H_
#define RECKON_ENGINE_EVENT_FIELDS_H_

#include "engine/request.h"
#include "model/event.pb.h"

namespace reckon {

proto::Ask::Verb ToProto(Verb verb);
proto::Ask::PatchType ToProto(PatchType type);
// Seeding counts as a create.
Verb VerbOf(const proto::Ask& ask);
PatchType PatchTypeOf(const proto::Ask& ask);

// The actor, the reconcile and, if it is known, the origin.
void SetCaller(const Caller& caller, proto::Event& event);
Caller CallerOf(const proto::Event& event);

}  // namespace reckon

#endif  // RECKON_ENGINE_EVENT_FIELDS_H_
