#include "sim/run/request_faults.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/client/outside.h"
#include "sim/run/touch.h"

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

ApiStatus TimedOut() {
  return {
      504, "Timeout",
      "Timeout: request did not complete within requested timeout - context "
      "deadline exceeded"};
}

ApiStatus Unavailable(absl::string_view message) {
  return {503, "ServiceUnavailable", message};
}

struct Failing {
  ApiStatus answer;
  std::string description;
  bool carried_out = false;
  std::optional<Breakage> breakage;
};

Failing FailingOf(ChoiceKind kind, bool writes) {
  switch (kind) {
    case ChoiceKind::kThrottle:
      return {
          {429, "TooManyRequests", "Too many requests, please try again later.",
           Value::Object({{"retryAfterSeconds", 1}})},
          "fails with 429"};
    case ChoiceKind::kServerError:
      return {ApiStatus::Internal("etcdserver: leader changed"),
              "fails with 500"};
    case ChoiceKind::kTimeout:
      return {TimedOut(), "times out, and is not carried out"};
    case ChoiceKind::kLostAnswer:
      return {TimedOut(), "is carried out, but its answer is lost", true};
    case ChoiceKind::kCommittedError:
      return {ApiStatus::Internal("etcdserver: request timed out"),
              "is carried out, but fails with 500", true};
    case ChoiceKind::kRefusedConnection:
      return {Unavailable("connect: connection refused"),
              "finds its connection refused", false, Breakage::kRefused};
    case ChoiceKind::kResetConnection:
      return {Unavailable("read: connection reset by peer"),
              writes ? "is carried out, but its connection is reset"
                     : "has its connection reset",
              writes, Breakage::kReset};
    case ChoiceKind::kLateWrite:
      return {TimedOut(), "times out, and will be carried out later"};
    default:
      RECKON_CHECK(kind == ChoiceKind::kOutage);
      return {
          Unavailable("the server is currently unable to handle the request"),
          "fails with 503, as all its requests do during an outage"};
  }
}

void Record(World& world, const Choice& fault,
            const ProcessLink::ParkedCall& call, absl::string_view description,
            int code) {
  if (!call.outside)
    return world.RecordFault(fault, description, call.request, code);
  // It is no request, so the fault names it in words.
  world.RecordFault(fault,
                    absl::StrCat("its call to ", call.outside->service, ", ",
                                 call.outside->name, ", ", description),
                    call.outside->caller, {}, code);
}

// Whether a reconcile that has retried its request in vain goes on to another
// write. An outage does most harm if it ends just then.
bool HasGivenUp(FaultState& faults, const ProcessLink::ParkedCall& call) {
  if (faults.outage_reconcile == 0 ||
      call.request.caller.reconcile != faults.outage_reconcile ||
      IsBookkeeping(call.key.resource))
    return false;
  const ActionId& first = faults.outage_request;
  if (call.action.id.verb == first.verb && call.action.id.key == first.key) {
    ++faults.outage_retries;
    return false;
  }
  return faults.outage_retries > 0 && !IsRead(call.request.verb);
}

}  // namespace

std::vector<ChoiceKind> LegalFaults(const World& world,
                                    const ProcessLink::ParkedCall& call) {
  std::vector<ChoiceKind> legal = {
      ChoiceKind::kThrottle, ChoiceKind::kServerError, ChoiceKind::kTimeout};
  const bool writes = !IsRead(call.request.verb);
  // The fakes of outside services have no connections, and no webhooks.
  const bool to_cluster = !call.outside && call.key.resource != kOutsideStorage;
  if (writes)
    legal.insert(legal.end(),
                 {ChoiceKind::kLostAnswer, ChoiceKind::kCommittedError});
  if (writes && DemandsCurrentVersion(world, call))
    legal.push_back(ChoiceKind::kConflict);
  if (to_cluster)
    legal.insert(legal.end(),
                 {ChoiceKind::kRefusedConnection, ChoiceKind::kResetConnection,
                  ChoiceKind::kOutage});
  if (to_cluster && writes)
    legal.insert(legal.end(),
                 {ChoiceKind::kLateWrite, ChoiceKind::kWebhookDown});
  std::erase_if(legal, [&](ChoiceKind kind) { return !world.Allows(kind); });
  return legal;
}

Response ServeWithFault(World& world, ProcessLink& link, CallId id,
                        ChoiceKind kind) {
  ProcessLink::ParkedCall& call = link.calls().at(id);
  const Choice fault = {.kind = kind, .at = call.action.id};
  if (kind == ChoiceKind::kConflict) {
    world.RecordFault(fault, "another client writes the object first",
                      call.request);
    // A real conflict has a real cause, which watchers see.
    TouchObject(world, call.request, call.key);
    return link.Serve(id);
  }
  if (kind == ChoiceKind::kWebhookDown) {
    // It counts only if the request has a webhook.
    world.webhooks()->set_down(
        [&] { world.RecordFault(fault, "no webhook answers", call.request); });
    Response response = link.Serve(id);
    world.webhooks()->set_down(nullptr);
    return response;
  }
  const Failing failing = FailingOf(kind, !IsRead(call.request.verb));
  if (failing.carried_out) link.Serve(id);
  Record(world, fault, call, failing.description, failing.answer.code());
  call.breakage = failing.breakage;
  if (failing.answer.code() == TimedOut().code())
    world.AdvanceTo(world.now() + kTimeout);
  if (kind == ChoiceKind::kOutage) {
    FaultState& faults = link.faults();
    faults.outage_until = world.now() + world.fault_times().outage;
    faults.outage_request = call.action.id;
    faults.outage_reconcile = call.request.caller.reconcile;
    faults.outage_retries = 0;
  }
  if (kind == ChoiceKind::kLateWrite) {
    Request request = call.request;
    request.caller = link.log().Identified(request.caller);
    link.faults().late_writes.push_back(
        {world.now() + world.fault_times().late_write, std::move(request)});
  }
  return Response::Refusal(failing.answer);
}

std::optional<Response> RefuseUnderLastingFault(World& world, ProcessLink& link,
                                                CallId id) {
  const ProcessLink::ParkedCall& call = link.calls().at(id);
  FaultState& faults = link.faults();
  if (world.now() < faults.outage_until && HasGivenUp(faults, call))
    faults.outage_until = world.now();
  ChoiceKind kind = ChoiceKind::kOutage;
  Failing failing;
  if (world.now() < faults.outage_until && !call.outside &&
      call.key.resource != kOutsideStorage) {
    failing = {FailingOf(kind, false).answer,
               "fails with 503, as the outage goes on"};
  } else if (world.now() < faults.discovery_until && faults.discovery &&
             faults.catalog &&
             call.key.resource == faults.discovery->resource) {
    kind = ChoiceKind::kLateCrd;
    failing = {ApiStatus::NoSuchResource(),
               "fails with 404, as its CRD is not established yet"};
  } else {
    return std::nullopt;
  }
  Record(world, {kind}, call, failing.description, failing.answer.code());
  // Each takes longer, so that a client which retries at once is soon through.
  world.AdvanceTo(world.now() + std::min(++faults.refusals, 50) *
                                    world.fault_times().outage / 1000);
  return Response::Refusal(failing.answer);
}

bool LandLateWrites(World& world, FaultState& faults) {
  std::vector<FaultState::LateWrite>& writes = faults.late_writes;
  bool landed = false;
  for (; !writes.empty() && writes.front().due <= world.now(); landed = true) {
    const Request request = std::move(writes.front().request);
    writes.erase(writes.begin());
    world.RecordFault({ChoiceKind::kLateWrite}, "it lands now", request);
    world.Handle(request);
  }
  return landed;
}

}  // namespace reckon::sim
