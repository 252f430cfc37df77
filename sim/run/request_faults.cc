#include "sim/run/request_faults.h"

#include "absl/strings/str_cat.h"
#include "engine/actor_names.h"
#include "model/object.h"

namespace reckon::sim {
namespace {

// Much less than a client would wait, so that timers are not all due at once.
constexpr absl::Duration kTimeout = absl::Seconds(1);

// Whether the request demands the resourceVersion that its object has now.
bool DemandsCurrentVersion(const World& world,
                           const ProcessLink::ParkedCall& call) {
  const Request& request = call.request;
  const Value& current = world.engine().state().Get(call.key);
  if (current.is_null() || request.verb == Verb::kCreate) return false;
  const Value& demanded =
      request.body[request.verb == Verb::kDelete ? "preconditions" : "metadata"]
                  ["resourceVersion"];
  return demanded == current["metadata"]["resourceVersion"];
}

// A real conflict has a real cause, which watchers see. So another client
// claims a field in managedFields and gives it up again, which leaves nothing
// that a controller could copy or act on.
void CauseConflict(World& world, const ProcessLink::ParkedCall& call) {
  const Request& victim = call.request;
  const Value stored = world.engine().state().Get(call.key);
  const Value& entries = stored["metadata"]["managedFields"];
  const Value claim = Value::Object(
      {{"manager", kBystanderActor},
       {"operation", "Update"},
       {"apiVersion", GroupVersion{victim.group, victim.version}.ToString()},
       {"fieldsType", "FieldsV1"},
       {"fieldsV1", Value().WithPath(
                        {"f:metadata", "f:annotations", "f:reckon.dev/touched"},
                        Value::Object())}});
  // One empty entry is the API's way to ask for none.
  const Value restored =
      entries.empty() ? Value::Array({Value::Object()}) : entries;
  for (const Value& value : {entries.WithAppended(claim), restored}) {
    world.Handle(
        {.verb = Verb::kPatch,
         .group = victim.group,
         .version = victim.version,
         .resource = victim.resource,
         .ns = victim.ns,
         .name = victim.name,
         .body = Value().WithPath({"metadata", "managedFields"}, value),
         .caller = {.actor = kBystanderActor, .origin = {Role::kUser}}});
  }
}

ApiStatus RefusalFor(ChoiceKind kind) {
  if (kind == ChoiceKind::kThrottle) {
    return {429, "TooManyRequests",
            "Too many requests, please try again later.",
            Value::Object({{"retryAfterSeconds", 1}})};
  }
  if (kind == ChoiceKind::kServerError) {
    return ApiStatus::Internal("etcdserver: leader changed");
  }
  return {
      504, "Timeout",
      "Timeout: request did not complete within requested timeout - context "
      "deadline exceeded"};
}

}  // namespace

std::vector<ChoiceKind> LegalFaults(const World& world,
                                    const ProcessLink::ParkedCall& call) {
  std::vector<ChoiceKind> legal = {
      ChoiceKind::kThrottle, ChoiceKind::kServerError, ChoiceKind::kTimeout};
  if (!IsRead(call.request.verb)) {
    legal.push_back(ChoiceKind::kLostAnswer);
    if (DemandsCurrentVersion(world, call)) {
      legal.push_back(ChoiceKind::kConflict);
    }
  }
  std::erase_if(
      legal, [&](ChoiceKind kind) { return !world.scenario().Allows(kind); });
  return legal;
}

Response ServeWithFault(World& world, ProcessLink& link, CallId id,
                        ChoiceKind kind) {
  const ProcessLink::ParkedCall& call = link.calls().at(id);
  const Choice fault = {.kind = kind, .at = call.action.id};
  if (kind == ChoiceKind::kConflict) {
    world.RecordFault(fault, "another client writes the object first",
                      call.request);
    CauseConflict(world, call);
    return link.Serve(id);
  }
  const ApiStatus refusal = RefusalFor(kind);
  std::string description = absl::StrCat("fails with ", refusal.code());
  if (kind == ChoiceKind::kLostAnswer) {
    link.Serve(id);
    description = "is carried out, but its answer is lost";
  } else if (kind == ChoiceKind::kTimeout) {
    description = "times out, and is not carried out";
  }
  if (call.outside) {
    // It is no request, so the fault names it in words.
    world.RecordFault(fault,
                      absl::StrCat("its call to ", call.outside->service, ", ",
                                   call.outside->name, ", ", description),
                      call.outside->caller, {}, refusal.code());
  } else {
    world.RecordFault(fault, description, call.request, refusal.code());
  }
  if (refusal.reason() == "Timeout") world.AdvanceTo(world.now() + kTimeout);
  return Response::Refusal(refusal);
}

}  // namespace reckon::sim
