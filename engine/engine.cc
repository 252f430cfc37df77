#include "engine/engine.h"

#include <sys/random.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "engine/actor_names.h"
#include "engine/actors/task_queue.h"
#include "engine/auth/auth.h"
#include "engine/catalog_cache.h"
#include "engine/decide/decide.h"
#include "engine/decide/draft.h"
#include "engine/decide/options.h"
#include "engine/decide/remembering_caller.h"
#include "engine/decide/store.h"
#include "engine/decide/watch_events.h"
#include "engine/event_fields.h"
#include "engine/history/cluster_setup.h"
#include "engine/history/recent_past.h"
#include "engine/kinds/initial_objects.h"
#include "model/object.h"

namespace reckon {
namespace {

// How often a request that others keep overtaking is decided again.
constexpr int kMaxAttempts = 64;

// Snapshots grow further apart as they grow, so that they stay a small part of
// a log.
constexpr uint64_t kObjectsPerInterval = 1000;

// A poll ends early once its changes hold this much for each that it may take,
// since a watcher that does not read keeps them in memory.
constexpr size_t kBytesPerPolledChange = 4 << 10;

class SystemEnvironment final : public Environment {
 public:
  absl::Time Now() override { return absl::Now(); }
  uint64_t Seed(const ObjectKey&) override {
    uint64_t seed = 0;
    RECKON_CHECK(getentropy(&seed, sizeof seed) == 0);
    return seed;
  }
};

}  // namespace

Environment& RealEnvironment() {
  static auto* const environment = new SystemEnvironment;
  return *environment;
}

struct Engine::Impl {
  Impl(const EventLog& readable, EventLog* writable, Moment moment,
       Environment& environment, Settings settings)
      : writable(writable),
        environment(environment),
        settings(std::move(settings)),
        head(std::move(moment)),
        past(readable, head.state),
        catalogs(this->settings.release),
        tasks(this->settings.collect),
        last_snapshot(head.sequence) {}

  const std::shared_ptr<const Catalog>& catalog() {
    return catalogs.For(head.state);
  }
  ClusterView cluster() { return {head.state, *catalog(), environment.Now()}; }

  Response Decide(Draft& draft) const {
    return reckon::Decide(
        draft, [this](uint64_t version) { return past.StateAt(version); });
  }

  // Only a write that may create draws on the environment, so that in a
  // simulation an object's UID does not depend on the writes to earlier ones.
  uint64_t SeedFor(const Request& request) {
    const bool writes = request.verb == Verb::kCreate ||
                        request.verb == Verb::kUpdate ||
                        request.patch_type == PatchType::kApply;
    const Kind* kind =
        writes ? catalog()->FindResource(request.group, request.version,
                                         request.resource)
               : nullptr;
    if (kind != nullptr) {
      const Value& metadata = request.body["metadata"];
      const Value& name =
          metadata[metadata["name"].empty() ? "generateName" : "name"];
      const ObjectKey key = kind->KeyOf(
          request.ns, request.name.empty() ? name.as_string() : request.name);
      if (head.state.Get(key).is_null() || metadata["name"].empty())
        return environment.Seed(key);
    }
    return StableHash(head.sequence, request.name);
  }

  absl::Status Append(absl::Span<proto::Event> events) {
    if (writable == nullptr) return absl::OkStatus();
    uint64_t sequence = head.sequence;
    for (proto::Event& event : events) event.set_sequence(++sequence);
    RECKON_RETURN_IF_ERROR(writable->Append(events));
    head.sequence = sequence;
    return absl::OkStatus();
  }

  absl::Status Commit(Outcome outcome, absl::Time now) {
    const uint64_t first = head.sequence + 1;
    const absl::Status appended = Append(absl::MakeSpan(outcome.events));
    // Reads go on when the disk is full, though they leave no trace then.
    if (!appended.ok())
      return IsRead(VerbOf(outcome.events.front().ask())) ? absl::OkStatus()
                                                          : appended;
    if (!outcome.changes.empty()) head.state = std::move(outcome.state);
    for (size_t i = 0; i < outcome.changes.size(); ++i) {
      auto& [change, after] = outcome.changes[i];
      change.sequence = first + i;  // A request's writes are its first events.
      tasks.Observe(change, {head.state, *catalog(), now});
      if (observer) observer(change);
      past.Add(std::move(change), std::move(after));
    }
    if (!outcome.events.empty()) Recycle(outcome.events.front());
    SnapshotIfDue();
    return absl::OkStatus();
  }

  void SnapshotIfDue() {
    const uint64_t interval = settings.snapshot_interval;
    const uint64_t since = head.sequence - last_snapshot;
    const auto is_due = [&] {
      return since >= std::max(interval, interval * snapshot_objects /
                                             kObjectsPerInterval);
    };
    if (interval == 0 || !is_due()) return;
    // The cluster may have grown since it was last counted.
    snapshot_objects = 0;
    head.state.ForAll(
        [&](const ObjectKey&, const Value&) { ++snapshot_objects; });
    if (!is_due()) return;
    last_snapshot = head.sequence;
    // The events are safe, and a snapshot is only a cache.
    SaveSnapshot(*writable, head).IgnoreError();
  }

  // Stores all of the objects or none. The response is for the last.
  absl::StatusOr<Response> Seed(absl::Span<const Value> objects,
                                absl::string_view actor) {
    if (writable == nullptr) return Response::Refusal(ReadOnly());
    const Request request{.verb = Verb::kCreate,
                          .caller = {.actor = std::string(actor)}};
    const Value& first = objects.front();
    const uint64_t seed = environment.Seed({first["kind"].copy_string(),
                                            std::string(NamespaceOf(first)),
                                            std::string(NameOf(first))});
    const absl::Time now = environment.Now();
    const std::shared_ptr<const Catalog> kinds = catalog();
    RememberingCaller no_webhooks(nullptr);
    Draft draft(request, head.state, *kinds, settings, now, seed, no_webhooks);
    Response response{.code = 201};
    for (const Value& object : objects) {
      const ApiStatusOr<Value> stored = StoreSeed(draft, object);
      if (!stored.ok()) return Response::Refusal(stored.status());
      response.body = *stored;
    }
    Outcome outcome = draft.FinishSeeding();
    if (head.sequence == 0) RecordSetup(settings, outcome.events.front());
    RECKON_RETURN_IF_ERROR(Commit(std::move(outcome), now));
    return response;
  }

  // The real server forgets a custom kind's changes when its CRD's spec
  // changes. Gives the event that ends a watch from before then, or none.
  absl::StatusOr<std::vector<WatchEvent>> ExpiryOf(const Watch& watch) {
    const Request& request = watch.request;
    const Value& definition =
        watch.catalog
            ->FindResource(request.group, request.version, request.resource)
            ->definition;
    const uint64_t from = watch.resource_version;
    std::vector<WatchEvent> events;
    if (from >= ResourceVersionOf(definition) ||
        from != *RequestedVersion(request)) {
      return events;
    }
    RECKON_ASSIGN_OR_RETURN(const State then, past.StateAt(from));
    const Value& earlier =
        then.Get({kDefinitions, "", std::string(NameOf(definition))});
    if (earlier.is_null() || earlier["spec"] == definition["spec"])
      return events;
    const ApiStatus expired = ApiStatus::Expired(
        absl::StrCat("too old resource version: ", from, " (",
                     ResourceVersionOf(definition), ")"));
    events.push_back({WatchEvent::Type::kError, expired.value()});
    return events;
  }

  ApiStatus ReadOnly() const {
    return {405, "MethodNotAllowed",
            absl::StrCat("this is a read-only view of resourceVersion ",
                         head.state.resource_version())};
  }

  EventLog* const writable;  // Null for a view.
  Environment& environment;
  const Settings settings;
  Moment head;
  RecentPast past;
  CatalogCache catalogs;
  TaskQueue tasks;
  uint64_t last_snapshot;  // Its sequence number.
  uint64_t snapshot_objects = 0;
  std::function<void(const Change&)> observer;
};

Engine::Engine(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Engine::~Engine() = default;

absl::StatusOr<std::unique_ptr<Engine>> Engine::Open(EventLog& log,
                                                     Environment& environment,
                                                     Settings settings) {
  RECKON_ASSIGN_OR_RETURN(const ClusterSetup setup, ReadSetup(log));
  if (log.head() > 0) settings.release = setup.release;
  RECKON_ASSIGN_OR_RETURN(Moment moment, MomentAtEvent(log, log.head()));
  RECKON_ASSIGN_OR_RETURN(const std::vector<Position> snapshots,
                          log.ListSnapshots());
  auto impl = std::make_unique<Impl>(log, &log, std::move(moment), environment,
                                     std::move(settings));
  impl->last_snapshot = snapshots.empty() ? 0 : snapshots.back().sequence;
  // The actors take up whatever the last writer left unfinished.
  const ClusterView cluster = impl->cluster();
  cluster.state.ForAll([&](const ObjectKey& key, const Value& object) {
    impl->tasks.Observe({.key = key, .object = object}, cluster);
  });

  if (cluster.state.resource_version() == 0) {
    std::vector<Value> objects = InitialObjects(impl->settings);
    for (Value& policy : InitialPolicy(impl->settings.release))
      objects.push_back(std::move(policy));
    RECKON_ASSIGN_OR_RETURN(const Response seeded,
                            impl->Seed(objects, kBootstrapActor));
    if (!seeded.ok())
      return absl::InvalidArgumentError(
          absl::StrCat("cannot start a cluster: ", seeded.status().message()));
  }
  return std::unique_ptr<Engine>(new Engine(std::move(impl)));
}

std::unique_ptr<Engine> Engine::View(const EventLog& log, Moment moment,
                                     Environment& environment,
                                     Settings settings) {
  settings.release = ReleaseToRead(log);
  return std::unique_ptr<Engine>(new Engine(std::make_unique<Impl>(
      log, nullptr, std::move(moment), environment, std::move(settings))));
}

std::unique_ptr<Engine> Engine::Fork(EventLog& copy,
                                     Environment& environment) const {
  RECKON_CHECK(copy.head() == impl_->head.sequence);
  auto impl = std::make_unique<Impl>(copy, &copy, impl_->head, environment,
                                     impl_->settings);
  impl->catalogs = impl_->catalogs;
  impl->tasks = impl_->tasks;
  return std::unique_ptr<Engine>(new Engine(std::move(impl)));
}

absl::StatusOr<Response> Engine::Handle(const Request& request,
                                        WebhookCaller* webhooks) {
  const absl::Time now = impl_->environment.Now();
  const uint64_t seed = impl_->SeedFor(request);
  RememberingCaller caller(webhooks);
  for (int attempt = 1;; ++attempt) {
    caller.StartAttempt();
    const uint64_t base = state().resource_version();
    const std::shared_ptr<const Catalog> kinds = impl_->catalog();
    Draft draft(request, state(), *kinds, settings(), now, seed, caller);
    Response response = impl_->Decide(draft);
    const bool wrote = draft.context().state.resource_version() != base;
    const bool overtaken = state().resource_version() != base;
    if (wrote && impl_->writable == nullptr)
      return Response::Refusal(impl_->ReadOnly());
    if (wrote && overtaken) {
      if (attempt < kMaxAttempts) continue;
      draft.Abandon();
      response = Response::Refusal(ApiStatus::Conflict(
          {request.group, request.resource, request.name},
          "it kept changing while a webhook held the request"));
    }
    RECKON_RETURN_IF_ERROR(impl_->Commit(draft.Finish(response), now));
    return response;
  }
}

Response Engine::Read(const Request& request, const State& state,
                      WebhookCaller* webhooks) const {
  RECKON_CHECK(request.verb == Verb::kGet || request.verb == Verb::kList);
  const std::shared_ptr<const Catalog> kinds = impl_->catalog();
  RememberingCaller caller(webhooks);
  Draft draft(request, state, *kinds, settings(), impl_->environment.Now(),
              state.resource_version(), caller);
  return impl_->Decide(draft);
}

absl::StatusOr<Response> Engine::Seed(const Value& object,
                                      absl::string_view actor) {
  return impl_->Seed({object}, actor);
}

absl::Status Engine::Record(proto::Event& event) {
  RECKON_CHECK(!event.has_write());
  event.set_time_micros(absl::ToUnixMicros(impl_->environment.Now()));
  return impl_->Append({&event, 1});
}

absl::StatusOr<Response> Engine::OpenWatch(const Request& request,
                                           Watch& watch) {
  watch = {.request = request, .catalog = catalog()};
  watch.request.verb = Verb::kWatch;
  RECKON_ASSIGN_OR_RETURN(Response response, Handle(watch.request));
  watch.ended = !response.ok();
  if (watch.ended) return response;
  const uint64_t asked = *RequestedVersion(watch.request);
  watch.initial_events_due =
      request.options.send_initial_events.value_or(asked == 0);
  watch.resource_version = watch.initial_events_due || asked == 0
                               ? state().resource_version()
                               : asked;
  return response;
}

absl::StatusOr<std::vector<WatchEvent>> Engine::Poll(Watch& watch,
                                                     size_t max_changes,
                                                     WebhookCaller* webhooks) {
  std::vector<WatchEvent> events;
  const uint64_t end = state().resource_version();
  if (watch.ended ||
      (!watch.initial_events_due && watch.resource_version >= end))
    return events;
  RECKON_ASSIGN_OR_RETURN(events, impl_->ExpiryOf(watch));
  watch.ended = !events.empty();
  if (watch.ended) return events;
  const Request& request = watch.request;
  const bool served =
      impl_->catalog()->FindResource(request.group, request.version,
                                     request.resource) != nullptr;
  if (served) watch.catalog = impl_->catalog();
  const Kind& kind = *watch.catalog->FindResource(
      request.group, request.version, request.resource);

  uint64_t last = watch.resource_version +
                  std::min<uint64_t>(max_changes, end - watch.resource_version);
  std::vector<Change> changes;
  size_t bytes = 0;
  RECKON_RETURN_IF_ERROR(impl_->past.ForEachChange(
      watch.resource_version, last, [&](const Change& change) {
        if (change.key.resource != kind.storage ||
            (!request.ns.empty() && change.key.ns != request.ns))
          return true;
        // The key is not needed, and would cost more to copy than the rest.
        changes.push_back({.type = change.type,
                           .sequence = change.sequence,
                           .object = change.object,
                           .previous = change.previous});
        if (change.resource_version == last) return false;
        bytes += change.object.bytes();
        if (bytes / kBytesPerPolledChange < max_changes) return true;
        last = change.resource_version;
        return false;
      }));
  RECKON_ASSIGN_OR_RETURN(
      const State start,
      watch.initial_events_due ? StateAt(watch.resource_version) : state());

  RememberingCaller caller(webhooks);
  Context context{
      request,      start, *watch.catalog, settings(), impl_->environment.Now(),
      Random(last), caller};
  ApiStatus status = watch.initial_events_due
                         ? AddInitialEvents(kind, context, events)
                         : ApiStatus();
  if (status.ok()) status = AddChangeEvents(kind, context, changes, events);
  if (!status.ok())
    events.push_back({WatchEvent::Type::kError, status.value()});
  watch.initial_events_due = false;
  watch.resource_version = last;
  watch.ended = !status.ok() || (!served && last == end);
  return events;
}

WatchEvent Engine::Bookmark(const Watch& watch) const {
  const Request& request = watch.request;
  return BookmarkAt(*watch.catalog->FindResource(request.group, request.version,
                                                 request.resource),
                    watch.resource_version);
}

void Engine::SetObserver(std::function<void(const Change&)> observer) {
  impl_->observer = std::move(observer);
}

bool Engine::HasTasks() const {
  return impl_->tasks.MayHavePending() &&
         !impl_->tasks.Pending(impl_->cluster()).empty();
}

std::vector<BuiltInTask> Engine::Tasks() const {
  if (!HasTasks()) return {};
  const std::set<BuiltInTask>& pending = impl_->tasks.Pending(impl_->cluster());
  return {pending.begin(), pending.end()};
}

absl::Status Engine::RunTask(const BuiltInTask& task, WebhookCaller* webhooks) {
  const uint64_t before = state().resource_version();
  const Step step = impl_->tasks.Next(task, impl_->cluster());
  if (step.has_value())
    RECKON_RETURN_IF_ERROR(Handle(*step, webhooks).status());
  impl_->tasks.Finished(
      task, !step.has_value() || state().resource_version() != before);
  return absl::OkStatus();
}

absl::Status Engine::Settle(WebhookCaller* webhooks) {
  while (HasTasks()) {
    const BuiltInTask next = *impl_->tasks.Pending(impl_->cluster()).begin();
    RECKON_RETURN_IF_ERROR(RunTask(next, webhooks));
  }
  return absl::OkStatus();
}

bool Engine::RetryRefusedTasks() { return impl_->tasks.RetryStalled(); }

const State& Engine::state() const { return impl_->head.state; }

absl::StatusOr<State> Engine::StateAt(uint64_t resource_version) const {
  return impl_->past.StateAt(resource_version);
}

Position Engine::position() const { return impl_->head.position(); }

std::shared_ptr<const Catalog> Engine::catalog() const {
  return impl_->catalog();
}

const CatalogCache& Engine::catalog_cache() const {
  impl_->catalog();
  return impl_->catalogs;
}

const Settings& Engine::settings() const { return impl_->settings; }

}  // namespace reckon
