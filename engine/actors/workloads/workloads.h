// Models of the controllers, scheduler and kubelet that run workloads, so that
// an operator which waits for its children can finish. See docs/workloads.md.

#ifndef RECKON_ENGINE_ACTORS_WORKLOADS_WORKLOADS_H_
#define RECKON_ENGINE_ACTORS_WORKLOADS_WORKLOADS_H_

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "engine/actors/workloads/config.h"
#include "engine/actors/workloads/index.h"
#include "engine/engine.h"

namespace reckon {

// Shaped like the engine's built-in tasks: nothing happens until a task is run,
// and its writes are ordinary events. Copyable.
class Workloads {
 public:
  struct Task {
    enum class Actor {
      kDeployment,
      kReplicaSet,
      kStatefulSet,
      kDaemonSet,
      kJob,
      kClaim,
      kVolume,
      kScheduler,
      kKubelet
    };

    friend auto operator<=>(const Task&, const Task&) = default;

    // As the log names it: "deployment-controller", "kubelet" and so on.
    absl::string_view actor_name() const;

    Actor actor;
    ObjectKey key;
  };

  // Takes up the objects that `state` has already.
  Workloads(WorkloadConfig config, const State& state);

  // Must hear of every later change, those of its own tasks included.
  void Observe(const Change& change);

  // The tasks that have a request to make now, in a stable order.
  std::vector<Task> Tasks(const Engine& engine, absl::Time now);

  // Makes at most one request. One that is refused is tried again a few times,
  // ever later, and whenever something that concerns it changes.
  absl::Status Run(const Task& task, Engine& engine, absl::Time now,
                   WebhookCaller* webhooks = nullptr);

  // As of the last call to Tasks: when time alone may bring another task.
  std::optional<absl::Time> NextWake() const;

 private:
  void Wake(const ObjectKey& key);
  void Wake(const Index::Items& items);
  void WakeRelated(const ObjectKey& key, const Value& object);
  void WakeDeferred(const State& state);
  // Null to take the task's timer away.
  void SetTimer(const Task& task, std::optional<absl::Time> time);

  WorkloadConfig config_;
  Index index_;
  std::set<Task> woken_;  // Not looked at since something changed.
  // Each of these may wake many tasks, so that is done once for many changes.
  bool nodes_changed_ = false;
  bool storage_changed_ = false;
  std::set<ObjectKey> shrunk_replica_sets_;  // A Pod has ended or gone.
  std::set<Task> ready_;
  std::map<Task, absl::Time> timers_;
  std::set<std::pair<absl::Time, Task>> timers_in_order_;
  std::map<Task, int> refusals_;  // In a row.
};

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_WORKLOADS_WORKLOADS_H_
