#include "sim/run/process_link.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "model/event_key.h"
#include "sim/run/event_fields.h"
#include "sim/run/outside_mirror.h"

namespace reckon::sim {
namespace {

proto::Event LifecycleEvent(proto::Lifecycle::Kind kind,
                            absl::string_view message = "") {
  proto::Event event;
  event.mutable_lifecycle()->set_kind(kind);
  event.mutable_lifecycle()->set_message(std::string(message));
  return event;
}

}  // namespace

Life::Life(World& world, const Driver& driver, Program program,
           Afflictions& afflictions)
    : world_(world),
      program_(std::move(program)),
      afflictions_(afflictions),
      real_time_(driver.real_time()),
      id_(world.NewId()),
      watches_(world, program_, afflictions.old_views) {
  proto::Event event = LifecycleEvent(proto::Lifecycle::STARTED);
  world_.Record(event, {.actor = program_.name});
  Enter({.actor = program_.name}, {},
        [&] { process_ = driver.Start(program_, *this); });
}

Life::~Life() {
  Enter({.actor = program_.name}, {}, [&] { process_.reset(); });
  // Still here if running it out would kill the run. It is never destroyed, but
  // stays in a leak checker's reach.
  thread_local auto& kept = *new std::vector<std::unique_ptr<Process>>;
  if (process_ != nullptr) kept.push_back(std::move(process_));
}

void Life::Enter(const Caller& caller, const ObjectKey& key,
                 absl::FunctionRef<void()> turn) {
  if (world_.BeginTurn()) {
    turn();
  } else {
    Panic(caller, key, world_.options().fatal->what);
  }
  world_.EndTurn();
  if (real_time_) world_.AdvanceTo(absl::Now());
}

Author Life::AuthorOf(const Caller& caller) const {
  Author author = {.role = program_.trusted ? Author::Role::kTrusted
                                            : Author::Role::kController,
                   .actor = caller.actor,
                   .process = program_.name,
                   .reconcile = caller.reconcile,
                   .deposed = deposed_};
  const ReconcileRecord* reconcile =
      world_.trace().FindReconcile(caller.reconcile);
  if (reconcile == nullptr || reconcile->reads.empty()) {
    // Without word of its reads, any old view may be behind a request.
    author.rewound = watches_.IsAnyOld();
    return author;
  }
  for (const ReconcileRecord::Read& read : reconcile->reads) {
    author.rewound |= watches_.IsOld(read.key.resource, read.as_of);
  }
  return author;
}

Response Life::Serve(CallId id) {
  Call& call = calls_.at(id);
  const Request& request = call.request;
  call.served = true;
  if (call.action.type == Action::Type::kTurn || call.outside) return {};
  if (request.verb == Verb::kWatch) {
    return watches_.Open(id, request, call.watch_timeout);
  }
  const Author author = AuthorOf(request.caller);
  return request.verb == Verb::kList ? watches_.ServeList(request, author)
                                     : world_.Handle(request, author);
}

void Life::Answer(CallId id, const Response& response) {
  const Call call = std::move(calls_.extract(id).mapped());
  Enter(call.request.caller,
        call.action.type == Action::Type::kTurn ? call.key : ObjectKey(), [&] {
          if (!call.outside) return process_->Answer(id, response);
          process_->AnswerOutside(id, call.served,
                                  response.ok() ? 0 : response.code);
        });
  const auto stream = watches_.streams().find(id);
  if (stream == watches_.streams().end() || stream->second.list.empty()) return;
  const std::vector<WatchEvent> list = std::exchange(stream->second.list, {});
  if (list.back().type == WatchEvent::Type::kError) EndWatch(id);
  Enter({.actor = program_.name}, {}, [&] { process_->DeliverList(id, list); });
}

void Life::Deliver(CallId id) {
  const WatchEvent event = watches_.TakeEvent(id);
  Enter({.actor = program_.name}, {}, [&] { process_->Deliver(id, event); });
}

void Life::CloseStream(CallId id, bool expired) {
  watches_.Close(id);
  Enter({.actor = program_.name}, {}, [&] {
    if (!expired) return process_->DropWatch(id);
    process_->Deliver(id,
                      {WatchEvent::Type::kError,
                       ApiStatus::Expired("too old resource version").value()});
  });
}

std::optional<absl::Time> Life::NextTimer() const {
  return process_ && !exited_ ? process_->NextTimer() : std::nullopt;
}

void Life::FireTimers() {
  for (const CallId id : watches_.TimedOut()) {
    // The process may close one watch when it hears that another has ended.
    if (watches_.streams().contains(id)) CloseStream(id, /*expired=*/false);
  }
  const std::optional<absl::Time> due = NextTimer();
  if (!due || *due > world_.now()) return;
  Enter({.actor = program_.name}, {}, [&] { process_->FireTimers(); });
}

std::optional<absl::Duration> Life::Quiet(absl::Time since) const {
  return process_ ? process_->Quiet(since) : std::nullopt;
}

void Life::Sleep(absl::Time limit,
                 absl::FunctionRef<void(absl::Time)> on_wake) {
  Enter({.actor = program_.name}, {}, [&] { process_->Sleep(limit, on_wake); });
}

absl::StatusOr<Value> Life::Review(const WebhookCall& call) {
  const CallId id = world_.NewId();
  const absl::Time deadline = world_.now() + call.timeout;
  Enter({.actor = program_.name}, {}, [&] { process_->Review(id, call); });
  while (!reviews_.contains(id)) {
    // The handler may wait for a request of its process's start, too. One that
    // is being served is what this review is for.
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

void Life::Reviewed(CallId call, absl::StatusOr<Value> review) {
  reviews_.emplace(call, std::move(review));
}

void Life::Resync() {
  Enter({.actor = program_.name}, {}, [&] { process_->Resync(); });
}

void Life::Depose() {
  deposed_ = true;
  Enter({.actor = program_.name}, {}, [&] { process_->LoseLease(); });
}

std::shared_ptr<const Catalog> Life::Discover() {
  return world_.engine().catalog();
}

CallId Life::Park(Action::Type type, absl::string_view verb, Request request,
                  ObjectKey key) {
  const std::string& actor = request.caller.actor;
  // An informer's requests belong with the events of its watch.
  const bool fills_cache =
      type == Action::Type::kRequest && request.caller.reconcile == 0 &&
      (request.verb == Verb::kList || request.verb == Verb::kWatch);
  // Real clients name an Event by the time, which no other run shares.
  ObjectKey named = key;
  if (real_time_ && key.resource == "events") named.name.clear();
  Action action = world_.NewAction(
      type,
      fills_cache ? absl::StrCat(program_.name, " ", key.resource) : actor,
      absl::StrCat(actor, " ", verb, " ", named.ToString(),
                   request.subresource.empty() ? "" : "/", request.subresource),
      fills_cache ? ChoiceKind::kLag : ChoiceKind::kReorder);
  if (fills_cache && program_.trusted) action.hold.reset();
  if (request.caller.reconcile != 0) {
    ++world_.trace().reconciles.at(request.caller.reconcile - 1).requests;
  }
  const CallId id = action.rank;
  calls_.emplace(id,
                 Call{std::move(action), std::move(request), std::move(key)});
  return id;
}

CallId Life::Send(Request request) {
  if (request.caller.actor.empty()) request.caller.actor = program_.name;
  ObjectKey key = world_.KeyOf(request);
  const absl::string_view verb = VerbName(request.verb);
  return Park(Action::Type::kRequest, verb, std::move(request), std::move(key));
}

CallId Life::SendWatch(Request request, absl::Duration timeout) {
  const CallId id = Send(std::move(request));
  calls_.at(id).watch_timeout = timeout;
  return id;
}

CallId Life::CallOutside(OutsideCall call) {
  // The verb decides which faults may strike it.
  const CallId id = Park(
      Action::Type::kRequest, "calls",
      {.verb = call.writes ? Verb::kCreate : Verb::kGet, .caller = call.caller},
      {.resource = call.service, .name = call.name});
  calls_.at(id).outside = std::move(call);
  return id;
}

CallId Life::AwaitTurn(absl::string_view actor, const ObjectKey& key) {
  return Park(Action::Type::kTurn, "reconciles",
              {.caller = {.actor = std::string(actor)}}, key);
}

std::optional<uint64_t> Life::ShuffleSeed() {
  if (!afflictions_.shuffled) return std::nullopt;
  return world_.NextShuffleSeed();
}

uint64_t Life::BeginReconcile(absl::string_view actor, const ObjectKey& key,
                              const std::vector<Wake>& wakes) {
  std::vector<ReconcileRecord>& reconciles = world_.trace().reconciles;
  const Caller caller = {std::string(actor), reconciles.size() + 1};
  proto::Event event;
  proto::ReconcileStart& start = *event.mutable_reconcile_start();
  for (const Wake& wake : wakes) {
    proto::ReconcileStart::Wake& message = *start.add_wakes();
    message.set_reason(
        static_cast<proto::ReconcileStart::Wake::Reason>(wake.reason));
    if (!wake.key.resource.empty()) SetKey(wake.key, *message.mutable_key());
    message.set_write(wake.write);
  }
  reconciles.push_back({caller.actor, key, id_, program_.trusted,
                        world_.phase(), world_.Record(event, caller, key),
                        world_.now()});
  ++open_reconciles_;
  return caller.reconcile;
}

void Life::EndReconcile(uint64_t number, const ReconcileOutcome& outcome) {
  ReconcileRecord& reconcile = world_.trace().reconciles.at(number - 1);
  reconcile.outcome = outcome;
  reconcile.ended = world_.now();
  --open_reconciles_;
  proto::Event event;
  proto::ReconcileEnd& end = *event.mutable_reconcile_end();
  end.set_error(outcome.error);
  end.set_terminal(outcome.terminal);
  end.set_requeue_after_micros(
      absl::ToInt64Microseconds(outcome.requeue_after));
  world_.Record(event, {reconcile.actor, number}, reconcile.key);
}

void Life::NoteCachedRead(const Request& request, uint64_t count,
                          std::optional<uint64_t> heard) {
  // Code that spins on its cache is reported by its driver; the log need not
  // hold every read.
  constexpr size_t kMaxReadsLogged = 10'000;
  const ReconcileRecord* reconcile =
      world_.trace().FindReconcile(request.caller.reconcile);
  if (reconcile != nullptr && reconcile->reads.size() >= kMaxReadsLogged)
    return;
  const ObjectKey key = world_.KeyOf(request);
  world_.RecordRead(
      request,
      heard ? watches_.PositionOf(key, *heard) : watches_.PositionOf(key),
      count, /*cached=*/true);
}

void Life::NoteOutsideResult(const OutsideCall& call,
                             absl::string_view result) {
  proto::Event event;
  event.mutable_outside_call()->set_service(call.service);
  event.mutable_outside_call()->set_call(call.name);
  event.mutable_outside_call()->set_result(std::string(result));
  world_.Record(event, call.caller);
}

void Life::NoteOutsideResources(absl::string_view service,
                                const Value& resources, const Caller* caller) {
  MirrorOutside(world_, service, resources,
                caller != nullptr ? AuthorOf(*caller)
                                  : Author{.role = Author::Role::kTrusted,
                                           .actor = std::string(service)});
}

void Life::NoteOutput(absl::string_view line) {
  proto::Event event = LifecycleEvent(proto::Lifecycle::PRINTED, line);
  world_.Record(event, {.actor = program_.name});
}

void Life::Exit(absl::string_view message) {
  exited_ = true;
  proto::Event event = LifecycleEvent(proto::Lifecycle::EXITED, message);
  world_.Record(event, {.actor = program_.name});
}

void Life::GiveUp(absl::string_view error) {
  if (disturbed_ || watches_.MetOldView()) return Exit(error);
  Panic({.actor = program_.name}, error);
}

void Life::Panic(const Caller& caller, absl::string_view message) {
  Panic(caller, {}, message);
}

void Life::Panic(const Caller& caller, ObjectKey key,
                 absl::string_view message) {
  Trace& trace = world_.trace();
  if (trace.panic) return;
  if (const ReconcileRecord* reconcile =
          trace.FindReconcile(caller.reconcile)) {
    key = reconcile->key;
  }
  proto::Event event = LifecycleEvent(proto::Lifecycle::PANICKED, message);
  trace.panic = {caller.actor, key, std::string(message),
                 world_.Record(event, caller, key)};
}

}  // namespace reckon::sim
