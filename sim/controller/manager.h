// Declaring controllers, in controller-runtime's vocabulary.
//
//   void SetUp(Manager& manager) {
//     manager.NewController("widget").For(kWidget).Owns(kPod).Complete(Reconcile);
//   }

#ifndef RECKON_SIM_CONTROLLER_MANAGER_H_
#define RECKON_SIM_CONTROLLER_MANAGER_H_

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "model/api_status.h"
#include "model/value.h"
#include "sim/client/client.h"
#include "sim/driver.h"

namespace reckon::sim {

// What the queue does with a key after its reconcile.
class Result {
 public:
  // Nothing, until the next event.
  Result() = default;
  // A refusal is retried with backoff.
  Result(const ApiStatus& status);

  static Result RequeueAfter(absl::Duration delay);
  static Result Error(std::string message);
  // An error that no retry can mend.
  static Result TerminalError(std::string message);

  const ReconcileOutcome& outcome() const { return outcome_; }

 private:
  ReconcileOutcome outcome_;
};

// Plain blocking code. It is never run twice at once for one name.
using Reconciler = std::function<Result(const Client&, const NamespacedName&)>;

// What an informer tells its handlers.
struct ObjectEvent {
  enum class Type { kCreate, kUpdate, kDelete };

  Type type = Type::kCreate;
  Value object;
  Value old;  // For an update.
  // A delete that was inferred from a relist: `object` is only the last state
  // that the cache knew.
  bool tombstone = false;
};

// Whether an event is handled.
using Predicate = std::function<bool(const ObjectEvent&)>;
bool GenerationChanged(const ObjectEvent& event);
bool LabelsChanged(const ObjectEvent& event);
bool AnnotationsChanged(const ObjectEvent& event);

// The names to reconcile because of an event.
using Handler = std::function<std::vector<NamespacedName>(const Client&,
                                                          const ObjectEvent&)>;
// EnqueueRequestsFromMapFunc: maps the object and, for an update, the old one.
Handler MapObjects(
    std::function<std::vector<NamespacedName>(const Client&, const Value&)>
        map);

struct ControllerOptions {
  int max_concurrent_reconciles = 1;
  // Retries wait twice as long each time, between these bounds.
  absl::Duration first_retry = absl::Milliseconds(5);
  absl::Duration longest_retry = absl::Seconds(1000);
  // If false, reconciles start and read before the caches have filled.
  bool wait_for_cache_sync = true;
};

struct ControllerSpec {
  struct Source {
    enum class Role { kFor, kOwns, kWatches };

    Role role;
    Type type;
    Handler handler;  // For kWatches.
    std::vector<Predicate> predicates;
  };

  std::string name;
  std::optional<Type> type;
  std::vector<Source> sources;
  ControllerOptions options;
  Reconciler reconciler;
};

// Misuse throws std::logic_error at once, and the run reports it.
class ControllerBuilder {
 public:
  explicit ControllerBuilder(ControllerSpec& spec) : spec_(spec) {}

  // The kind whose names are reconciled.
  ControllerBuilder& For(Type type, std::vector<Predicate> predicates = {});
  // An event of this kind reconciles the object's controller.
  ControllerBuilder& Owns(Type type, std::vector<Predicate> predicates = {});
  ControllerBuilder& Watches(Type type, Handler handler,
                             std::vector<Predicate> predicates = {});
  ControllerBuilder& WithOptions(ControllerOptions options);
  void Complete(Reconciler reconciler);

 private:
  ControllerSpec& spec_;
};

// The controllers of one process. They share one cache.
class Manager {
 public:
  // `name` is the actor in the log, and the field manager.
  ControllerBuilder NewController(std::string name);

  // How long the controllers work on after the lease is lost. By default the
  // process exits at once.
  void SetShutdownGrace(absl::Duration grace) { shutdown_grace_ = grace; }

  const std::deque<ControllerSpec>& controllers() const { return controllers_; }
  absl::Duration shutdown_grace() const { return shutdown_grace_; }

 private:
  std::deque<ControllerSpec> controllers_;
  absl::Duration shutdown_grace_;
};

// Runs each time that a process starts. What a reconciler keeps in memory must
// be made here, so that a crash loses it.
using Setup = std::function<void(Manager&)>;

}  // namespace reckon::sim

#endif  // RECKON_SIM_CONTROLLER_MANAGER_H_
