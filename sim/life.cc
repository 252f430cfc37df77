#include "sim/life.h"

#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "model/event_key.h"
#include "model/object.h"
#include "sim/event_fields.h"

namespace reckon::sim {
namespace {

proto::Event LifecycleEvent(proto::Lifecycle::Kind kind,
                            absl::string_view message = "") {
  proto::Event event;
  event.mutable_lifecycle()->set_kind(kind);
  event.mutable_lifecycle()->set_message(std::string(message));
  return event;
}

ObjectKey KeyOf(const Life::Stream& stream, const WatchEvent& event) {
  return {stream.resource, std::string(NamespaceOf(event.object)),
          std::string(NameOf(event.object))};
}

}  // namespace

Life::Life(World& world, const Driver& driver, Program program,
           Afflictions& afflictions)
    : world_(world),
      program_(std::move(program)),
      afflictions_(afflictions),
      real_time_(driver.real_time()),
      id_(world.NewId()) {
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

Response Life::Serve(CallId id) {
  const Call& call = calls_.at(id);
  const Request& request = call.request;
  if (call.action.type == Action::Type::kTurn) return {};
  Author author = {.role = program_.trusted ? Author::Role::kTrusted
                                            : Author::Role::kController,
                   .actor = request.caller.actor,
                   .process = program_.name,
                   .reconcile = request.caller.reconcile,
                   .deposed = deposed_};
  if (const ReconcileRecord* reconcile =
          world_.trace().FindReconcile(author.reconcile)) {
    for (const ReconcileRecord::Read& read : reconcile->reads) {
      const auto view = views_.find(read.key.resource);
      author.rewound |=
          view != views_.end() && read.as_of < view->second.stale_until;
    }
  }
  // Without word of its reads, any old view may be behind a request.
  for (const auto& [resource, view] : views_) {
    author.rewound |= real_time_ && PositionOf(resource) < view.stale_until;
  }
  if (request.verb == Verb::kList) return ServeList(call, author);
  if (request.verb != Verb::kWatch) return world_.Handle(request, author);

  Stream stream = {.resource = call.key.resource};
  const absl::StatusOr<Response> response =
      world_.engine().OpenWatch(request, stream.watch);
  world_.Note(response.status());
  if (response.ok() && response->ok()) {
    streams_.emplace(id, std::move(stream));
  }
  return response.value_or(Response());
}

Response Life::ServeList(const Call& call, const Author& author) {
  // A reconciler's own list fills no cache.
  if (author.reconcile != 0) return world_.Handle(call.request, author);
  View& view = views_[call.key.resource];
  view.as_of = world_.head();
  const auto old = afflictions_.old_views.find(call.key.resource);
  if (old == afflictions_.old_views.end() ||
      call.request.options.resource_version != "0") {
    return world_.Handle(call.request, author);
  }
  view = {.as_of = old->second, .stale_until = world_.head()};
  afflictions_.old_views.erase(old);
  const absl::StatusOr<State> state = world_.engine().StateAt(view.as_of);
  world_.Note(state.status());
  return world_.Handle(call.request, author, state.ok() ? &*state : nullptr);
}

void Life::Answer(CallId id, const Response& response) {
  const Call call = std::move(calls_.extract(id).mapped());
  Enter(call.request.caller,
        call.action.type == Action::Type::kTurn ? call.key : ObjectKey(),
        [&] { process_->Answer(id, response); });
}

void Life::Poll() {
  for (auto& [id, stream] : streams_) {
    if (stream.watch.ended ||
        (!stream.watch.initial_events_due &&
         stream.watch.resource_version == world_.head())) {
      continue;
    }
    auto events = world_.engine().Poll(
        stream.watch, std::numeric_limits<int>::max(), world_.webhooks());
    if (!events.ok()) return world_.Note(events.status());
    for (WatchEvent& event : *events) {
      stream.pending.push_back(
          {world_.NewAction(
               Action::Type::kDelivery,
               absl::StrCat(program_.name, " ", stream.resource),
               absl::StrCat(program_.name, " sees ", event.type_name(), " ",
                            KeyOf(stream, event).ToString()),
               program_.trusted ? std::nullopt
                                : std::make_optional(ChoiceKind::kLag)),
           std::move(event)});
    }
  }
}

bool Life::IsCatchingUp(const Stream& stream) const {
  const auto view = views_.find(stream.resource);
  return view != views_.end() && view->second.stale_until != 0 &&
         ResourceVersionOf(stream.pending.front().event.object) <=
             view->second.stale_until;
}

void Life::Deliver(CallId id) {
  Stream& stream = streams_.at(id);
  const WatchEvent event = std::move(stream.pending.front().event);
  stream.pending.pop_front();
  const ObjectKey key = KeyOf(stream, event);
  proto::Event record;
  proto::Delivery& delivery = *record.mutable_delivery();
  delivery.set_type(std::string(event.type_name()));
  delivery.set_resource_version(ResourceVersionOf(event.object));
  delivery.set_write(event.sequence);
  world_.Record(record, {.actor = program_.name}, key);
  uint64_t& as_of = views_[key.resource].as_of;
  as_of = std::max(as_of, delivery.resource_version());
  if (event.type == WatchEvent::Type::kError) streams_.erase(id);
  Enter({.actor = program_.name}, {}, [&] { process_->Deliver(id, event); });
}

void Life::CloseStream(CallId id, bool expired) {
  const std::string resource = streams_.at(id).resource;
  views_[resource].as_of = PositionOf(resource);
  streams_.erase(id);
  Enter({.actor = program_.name}, {}, [&] {
    if (!expired) return process_->DropWatch(id);
    process_->Deliver(id,
                      {WatchEvent::Type::kError,
                       ApiStatus::Expired("too old resource version").value()});
  });
}

uint64_t Life::PositionOf(const std::string& resource) const {
  const auto view = views_.find(resource);
  if (view == views_.end()) return 0;
  uint64_t position = view->second.as_of;
  for (const auto& [id, stream] : streams_) {
    if (stream.resource != resource) continue;
    const uint64_t next =
        stream.pending.empty()
            ? stream.watch.resource_version + 1
            : ResourceVersionOf(stream.pending.front().event.object);
    if (next > position) position = next - 1;
  }
  return position;
}

std::optional<absl::Time> Life::NextTimer() const {
  return process_ && !exited_ ? process_->NextTimer() : std::nullopt;
}

void Life::FireTimers() {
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
    if (const auto asked = calls_.upper_bound(id); asked != calls_.end()) {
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
  const CallId id = action.rank;
  calls_.emplace(id,
                 Call{std::move(action), std::move(request), std::move(key)});
  return id;
}

CallId Life::Send(Request request) {
  if (request.caller.actor.empty()) request.caller.actor = program_.name;
  if (request.caller.reconcile != 0) {
    ++world_.trace().reconciles.at(request.caller.reconcile - 1).requests;
  }
  ObjectKey key = world_.KeyOf(request);
  const absl::string_view verb = VerbName(request.verb);
  return Park(Action::Type::kRequest, verb, std::move(request), std::move(key));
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
                        world_.phase(), world_.Record(event, caller, key)});
  ++open_reconciles_;
  return caller.reconcile;
}

void Life::EndReconcile(uint64_t number, const ReconcileOutcome& outcome) {
  ReconcileRecord& reconcile = world_.trace().reconciles.at(number - 1);
  reconcile.outcome = outcome;
  --open_reconciles_;
  proto::Event event;
  proto::ReconcileEnd& end = *event.mutable_reconcile_end();
  end.set_error(outcome.error);
  end.set_terminal(outcome.terminal);
  end.set_requeue_after_micros(
      absl::ToInt64Microseconds(outcome.requeue_after));
  world_.Record(event, {reconcile.actor, number}, reconcile.key);
}

void Life::NoteCachedRead(const Request& request, uint64_t count) {
  // Code that spins on its cache is reported by its driver; the log need not
  // hold every read.
  constexpr size_t kMaxReadsLogged = 10'000;
  const ReconcileRecord* reconcile =
      world_.trace().FindReconcile(request.caller.reconcile);
  if (reconcile != nullptr && reconcile->reads.size() >= kMaxReadsLogged)
    return;
  world_.RecordRead(request, PositionOf(world_.KeyOf(request).resource), count,
                    /*cached=*/true);
}

void Life::NoteOutput(absl::string_view line) {
  proto::Event event = LifecycleEvent(proto::Lifecycle::PRINTED, line);
  world_.Record(event, {.actor = program_.name});
}

void Life::Exit() {
  exited_ = true;
  proto::Event event = LifecycleEvent(proto::Lifecycle::EXITED);
  world_.Record(event, {.actor = program_.name});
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
