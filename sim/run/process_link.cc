#include "sim/run/process_link.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "model/base/enum_table.h"
#include "sim/run/outside_mirror.h"

namespace reckon::sim {
namespace {

constexpr auto kActionVerbs = MakeEnumTable<Verb, ActionId::Verb>(
    {{Verb::kGet, ActionId::Verb::kGet},
     {Verb::kList, ActionId::Verb::kList},
     {Verb::kWatch, ActionId::Verb::kWatch},
     {Verb::kCreate, ActionId::Verb::kCreate},
     {Verb::kUpdate, ActionId::Verb::kUpdate},
     {Verb::kPatch, ActionId::Verb::kPatch},
     {Verb::kDelete, ActionId::Verb::kDelete},
     {Verb::kDeleteCollection, ActionId::Verb::kDeleteCollection}});

}  // namespace

ProcessLink::ProcessLink(World& world, const Driver& driver, Program program,
                         FaultState& faults)
    : world_(world),
      program_(std::move(program)),
      faults_(faults),
      real_time_(driver.real_time()),
      watches_(world, program_, faults.old_views),
      log_(world, program_, watches_),
      disturbed_(DiscoveryIsFaulty()) {
  Enter([&] { process_ = driver.Start(program_, *this); });
}

ProcessLink::~ProcessLink() {
  Enter([&] { process_.reset(); });
  // Still here if destroying it is the run's fatal turn. It is then never
  // destroyed, but stays in a leak checker's reach.
  thread_local auto& kept = *new std::vector<std::unique_ptr<Process>>;
  if (process_ != nullptr) kept.push_back(std::move(process_));
}

void ProcessLink::Enter(const Caller& caller, const ObjectKey& key,
                        absl::FunctionRef<void()> turn) {
  if (world_.BeginTurn()) {
    turn();
  } else {
    log_.Panic(caller, key, world_.options().fatal->what);
  }
  world_.EndTurn();
  if (real_time_) world_.AdvanceTo(absl::Now());
}

void ProcessLink::Enter(absl::FunctionRef<void()> turn) {
  Enter({.actor = program_.name}, {}, turn);
}

Response ProcessLink::Serve(CallId id) {
  ParkedCall& call = calls_.at(id);
  RECKON_CHECK(!std::exchange(call.served, true));
  if (call.action.type == Action::Type::kTurn || call.outside) return {};
  Request& request = call.request;
  request.caller = log_.Identified(std::move(request.caller));
  if (const ApiStatus allowed =
          world_.Authorize(program_.name, request, call.optional);
      !allowed.ok())
    return Response::Refusal(allowed);
  if (request.verb == Verb::kWatch) {
    return watches_.Open(id, request, call.watch_timeout);
  }
  return request.verb == Verb::kList ? watches_.ServeList(request)
                                     : world_.Handle(request);
}

void ProcessLink::Answer(CallId id, const Response& response) {
  const ParkedCall call = std::move(calls_.extract(id).mapped());
  Enter(call.request.caller,
        call.action.type == Action::Type::kTurn ? call.key : ObjectKey(), [&] {
          if (call.breakage)
            return process_->Break(id, *call.breakage, response);
          if (!call.outside) return process_->Answer(id, response);
          process_->AnswerOutside(id, call.served,
                                  response.ok() ? 0 : response.code);
        });
  const auto stream = watches_.streams().find(id);
  if (stream == watches_.streams().end() || stream->second.list.empty()) return;
  const std::vector<WatchEvent> list = std::exchange(stream->second.list, {});
  if (list.back().type == WatchEvent::Type::kError) EndWatch(id);
  Enter([&] { process_->DeliverList(id, list); });
}

void ProcessLink::Deliver(CallId id) {
  const WatchEvent event = watches_.TakeEvent(id);
  Enter([&] { process_->Deliver(id, event); });
}

void ProcessLink::CloseStream(CallId id, bool expired) {
  watches_.Close(id);
  Enter([&] {
    if (!expired) return process_->DropWatch(id);
    process_->Deliver(id,
                      {WatchEvent::Type::kError,
                       ApiStatus::Expired("too old resource version").value()});
  });
}

std::optional<absl::Time> ProcessLink::NextTimer() const {
  return process_ && !exited_ ? process_->NextTimer() : std::nullopt;
}

void ProcessLink::FireTimers() {
  for (const CallId id : watches_.TimedOut()) {
    // The process may close one watch when it hears that another has ended.
    if (watches_.streams().contains(id)) CloseStream(id, /*expired=*/false);
  }
  const std::optional<absl::Time> due = NextTimer();
  if (!due || *due > world_.now()) return;
  Enter([&] { process_->FireTimers(); });
}

std::optional<absl::Duration> ProcessLink::Quiet(absl::Time since) const {
  return process_ ? process_->Quiet(since) : std::nullopt;
}

void ProcessLink::Sleep(absl::Time limit,
                        absl::FunctionRef<void(absl::Time)> on_wake) {
  Enter([&] { process_->Sleep(limit, on_wake); });
}

absl::StatusOr<Value> ProcessLink::Review(const WebhookCall& call) {
  const CallId id = world_.NewId();
  const absl::Time deadline = world_.now() + call.timeout;
  Enter([&] { process_->Review(id, call); });
  while (!reviews_.contains(id)) {
    // The handler may also wait for a request that its process made as it
    // started. A request that is being served is the one under review.
    const auto asked =
        std::find_if(calls_.begin(), calls_.end(),
                     [](const auto& each) { return !each.second.served; });
    if (asked != calls_.end()) {
      Answer(asked->first, Serve(asked->first));
    } else if (world_.now() >= deadline || exited_) {
      return absl::DeadlineExceededError("context deadline exceeded");
    } else if (HidesTimers()) {
      Sleep(deadline, [&](absl::Time woke) { world_.AdvanceTo(woke); });
    } else {
      world_.AdvanceTo(std::min(NextTimer().value_or(deadline), deadline));
      FireTimers();
    }
  }
  return std::move(reviews_.extract(id).mapped());
}

void ProcessLink::Reviewed(CallId call, absl::StatusOr<Value> review) {
  reviews_.emplace(call, std::move(review));
}

void ProcessLink::Resync() {
  Enter([&] { process_->Resync(); });
}

void ProcessLink::Depose() {
  log_.set_deposed();
  Enter([&] { process_->LoseLease(); });
}

void ProcessLink::Terminate() {
  disturbed_ = true;
  kill_at_ = world_.now() + world_.fault_times().grace;
  signalled_ = true;
  Enter([&] { process_->Terminate(); });
  signalled_ = false;
}

// A request that SIGTERM cancels never arrives. One that does is a lost answer.
void ProcessLink::EndWatch(CallId id) {
  watches_.streams().erase(id);
  const auto parked = calls_.find(id);
  if (!signalled_ || parked == calls_.end()) return;
  constexpr int kClientClosedRequest = 499;
  if (!IsRead(parked->second.request.verb)) {
    world_.RecordFault({ChoiceKind::kSigterm},
                       "is cancelled, and not carried out",
                       parked->second.request, kClientClosedRequest);
  }
  calls_.erase(parked);
}

void ProcessLink::Replace() {
  replaced_ = true;
  terminate_at_ = world_.now() + world_.fault_times().overlap;
}

bool ProcessLink::FireAlarm() {
  if (exited_ || NextAlarm().value_or(absl::InfiniteFuture()) > world_.now())
    return false;
  if (kill_at_ || !world_.Allows(ChoiceKind::kSigterm)) {
    Exit("killed");
  } else {
    Terminate();
  }
  return true;
}

std::shared_ptr<const Catalog> ProcessLink::Discover() {
  return DiscoveryIsFaulty() && faults_.catalog ? faults_.catalog : AllKinds();
}

std::shared_ptr<const Catalog> ProcessLink::AllKinds() {
  return world_.engine().catalog();
}

bool ProcessLink::FailsDiscovery() {
  // Discovery takes no time, so a client that retries at once must get through.
  constexpr int kMostFailures = 20;
  if (!DiscoveryIsFaulty() || faults_.catalog || !faults_.discovery ||
      faults_.failed_discoveries == kMostFailures)
    return false;
  if (faults_.failed_discoveries++ == 0) {
    world_.RecordFault(*faults_.discovery, "gets 503 from discovery",
                       log_.self(), {}, 503);
  }
  return true;
}

CallId ProcessLink::Park(Action::Type type, ActionId id, Request request,
                         ObjectKey key) {
  // An informer's requests belong with the events of its watch.
  const bool fills_cache =
      type == Action::Type::kRequest && request.caller.reconcile == 0 &&
      (request.verb == Verb::kList || request.verb == Verb::kWatch);
  id.actor = request.caller.actor;
  std::string lane =
      fills_cache ? absl::StrCat(program_.name, " ", key.resource) : id.actor;
  Action action =
      world_.NewAction(type, std::move(lane), std::move(id),
                       fills_cache ? ChoiceKind::kLag : ChoiceKind::kReorder);
  if (fills_cache && program_.trusted) action.hold.reset();
  const CallId call = action.rank;
  calls_.emplace(
      call, ParkedCall{std::move(action), std::move(request), std::move(key)});
  return call;
}

CallId ProcessLink::Send(Request request) {
  if (request.caller.actor.empty()) request.caller.actor = program_.name;
  ObjectKey key = world_.KeyOf(request);
  ActionId id = {.verb = kActionVerbs[request.verb],
                 .key = key,
                 .subresource = request.subresource};
  // Real clients name an Event by the time, which no other run shares.
  if (real_time_ && key.resource == "events") id.key.name.clear();
  return Park(Action::Type::kRequest, std::move(id), std::move(request),
              std::move(key));
}

CallId ProcessLink::SendWatch(Request request, absl::Duration timeout) {
  const CallId id = Send(std::move(request));
  calls_.at(id).watch_timeout = timeout;
  return id;
}

CallId ProcessLink::CallOutside(OutsideCall call) {
  // The verb decides which faults may strike it.
  const CallId id = Park(
      Action::Type::kRequest,
      {.verb = ActionId::Verb::kCall, .key = {call.service}, .call = call.name},
      {.verb = call.writes ? Verb::kCreate : Verb::kGet, .caller = call.caller},
      {call.service});
  calls_.at(id).outside = std::move(call);
  return id;
}

CallId ProcessLink::AwaitTurn(absl::string_view actor, const ObjectKey& key) {
  return Park(Action::Type::kTurn,
              {.verb = ActionId::Verb::kReconcile, .key = key},
              {.caller = {.actor = std::string(actor)}}, key);
}

std::optional<uint64_t> ProcessLink::ShuffleSeed() {
  if (!faults_.shuffled) return std::nullopt;
  return world_.NextShuffleSeed();
}

void ProcessLink::NoteOutsideResources(absl::string_view service,
                                       const Value& resources,
                                       const Caller* caller) {
  MirrorOutside(world_, service, resources,
                caller != nullptr ? log_.Identified(*caller)
                                  : Caller{.actor = std::string(service),
                                           .origin = {Role::kTrusted}});
}

void ProcessLink::Exit(absl::string_view message) {
  if (std::exchange(exited_, true)) return;
  log_.Exit(message);
}

void ProcessLink::GiveUp(absl::string_view error) {
  if (disturbed_ || watches_.MetOldView()) return Exit(error);
  Panic({.actor = program_.name}, error);
}

}  // namespace reckon::sim
