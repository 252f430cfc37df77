// A cluster: decides requests, appends their events and folds them.

#ifndef RECKON_ENGINE_ENGINE_H_
#define RECKON_ENGINE_ENGINE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "engine/actors/built_in_task.h"
#include "engine/catalog.h"
#include "engine/history/history.h"
#include "engine/request.h"
#include "engine/settings.h"
#include "engine/state.h"
#include "engine/watch.h"
#include "engine/webhook_caller.h"
#include "log/event_log.h"

namespace reckon {

class CatalogCache;

// Where an engine gets its time and randomness.
class Environment {
 public:
  virtual ~Environment() = default;
  virtual absl::Time Now() = 0;
  // Seeds the randomness of one write to `key`: UIDs, generated names, ports.
  // For a generated name, the key holds the prefix.
  virtual uint64_t Seed(const ObjectKey& key) = 0;
};

// The wall clock and the system's randomness.
Environment& RealEnvironment();

// An absl::Status here is a failure of reckon or its storage, and changes
// nothing; the API's refusals are Responses. For one thread, though a request
// that waits for a webhook lets others in. The log and the environment must
// outlive the engine.
class Engine {
 public:
  // Carries on from the log's end. An empty log gets a new cluster's objects.
  static absl::StatusOr<std::unique_ptr<Engine>> Open(EventLog& log,
                                                      Environment& environment,
                                                      Settings settings = {});
  // Serves one moment of a log. It refuses writes and appends nothing.
  static std::unique_ptr<Engine> View(const EventLog& log, Moment moment,
                                      Environment& environment,
                                      Settings settings = {});
  // An independent engine, in O(1), on a log that holds the same events.
  std::unique_ptr<Engine> Fork(EventLog& copy, Environment& environment) const;
  ~Engine();

  // Answers any request but a watch, once its events are in the log.
  absl::StatusOr<Response> Handle(const Request& request,
                                  WebhookCaller* webhooks = nullptr);

  // Answers a get or list from another state of this cluster, logging nothing.
  Response Read(const Request& request, const State& state,
                WebhookCaller* webhooks = nullptr) const;

  // Places an object as it is, with defaults and validation but no admission:
  // its status, UID, generation and times are kept. A deletionTimestamp needs
  // finalizers, and an unknown field is refused.
  absl::StatusOr<Response> Seed(const Value& object, absl::string_view actor);

  // Appends an event that is no write, giving it its sequence number and time.
  absl::Status Record(proto::Event& event);

  // The response is a refusal, or only carries warnings and `watch` is set.
  absl::StatusOr<Response> OpenWatch(const Request& request, Watch& watch);
  // Moves the watch over at most `max_changes` changes of the cluster, and
  // gives the events among them. Initial events come first, all at once.
  absl::StatusOr<std::vector<WatchEvent>> Poll(
      Watch& watch, size_t max_changes, WebhookCaller* webhooks = nullptr);
  // A bookmark at the watch's position.
  WatchEvent Bookmark(const Watch& watch) const;

  // Told of each change once it is committed. It must not use the engine.
  void SetObserver(std::function<void(const Change&)> observer);

  // The built-in actors run only when asked. Tasks come in a stable order.
  bool HasTasks() const;
  std::vector<BuiltInTask> Tasks() const;
  // Makes at most one request. A task that made one stays pending.
  absl::Status RunTask(const BuiltInTask& task,
                       WebhookCaller* webhooks = nullptr);
  // Runs tasks until none is left.
  absl::Status Settle(WebhookCaller* webhooks = nullptr);
  // Tasks whose request was refused wait for a related change, or for this.
  // Says whether there were any.
  bool RetryRefusedTasks();

  const State& state() const;
  // The state at an earlier resourceVersion; recent ones cost O(1).
  absl::StatusOr<State> StateAt(uint64_t resource_version) const;
  Position position() const;
  std::shared_ptr<const Catalog> catalog() const;
  // A copy can follow another state without compiling these CRDs again.
  const CatalogCache& catalog_cache() const;
  const Settings& settings() const;

 private:
  struct Impl;
  explicit Engine(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_ENGINE_H_
