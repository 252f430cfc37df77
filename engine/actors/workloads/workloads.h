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
#include "engine/actors/workloads/model.h"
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
      kKubelet,
      kPodCollector,
      kNode,
      kDefaultAccount,
      kRootAuthority,
      kToken,
      kEndpoints,
      kSlices,
      kLoadBalancer,
      kBudget,
      kQuota,
      kCronJob
    };

    friend auto operator<=>(const Task&, const Task&) = default;

    // As the log names it: "deployment-controller", "kubelet" and so on.
    absl::string_view actor_name() const;

    // Whether it only keeps books. A search gains little by delaying it.
    bool is_routine() const;
    // Whether a cluster has done it before anyone uses the cluster.
    bool is_setup() const;

    Actor actor;
    ObjectKey key;
  };

  // Takes up the objects that `state` has already.
  Workloads(WorkloadConfig config, const State& state);

  // Must hear of every later change, those of its own tasks included.
  void Observe(const Change& change);

  // The tasks that have a request to make now, in a stable order.
  std::vector<Task> Tasks(const Engine& engine, absl::Time now);

  // Makes at most one request. One that is refused is tried again
  // ever later, and whenever something that concerns it changes.
  absl::Status Run(const Task& task, Engine& engine, absl::Time now,
                   WebhookCaller* webhooks = nullptr);

  // CronJobs take only the turns that come after `time`. At first, all.
  void StartSchedulesAt(absl::Time time);

  // As of the last call to Tasks: when time alone may bring another task.
  std::optional<absl::Time> NextWake() const;

 private:
  struct Refusal {
    Refused request;
    int count = 0;  // In a row.
    // Whether a change to what admission goes by may help.
    bool by_admission = false;
    absl::Time retry;
  };

  Look NewLook(const Engine& engine, const Catalog& catalog, absl::Time now);
  // The write of a status that tells of the task's refusal.
  Step NextReport(const Task& task, Look& look);
  void NoteRefusal(const Task& task, const Request& request,
                   const Response& response, absl::Time now);

  void Wake(const ObjectKey& key);
  void Wake(const Index::Items& items);
  void WakeAll(const char* resource, const State& state);
  void WakeRelated(const ObjectKey& key, const Value& object);
  void WakeDependents(const Change& change);
  void WakeForPod(const Change& change);
  void WakeDeferred(const State& state);
  // Null to take the task's timer away.
  void SetTimer(const Task& task, std::optional<absl::Time> time);

  WorkloadConfig config_;
  Index index_;
  std::set<Task> woken_;  // Not looked at since something changed.
  // Each of these may wake many tasks, so that is done once for many changes.
  bool nodes_changed_ = false;
  bool storage_changed_ = false;
  bool room_changed_ = false;
  bool admission_changed_ = false;
  bool definitions_changed_ = false;
  bool schedules_changed_ = false;
  std::set<ObjectKey> shrunk_replica_sets_;  // A Pod has ended or gone.
  std::set<Task> ready_;
  std::map<Task, absl::Time> timers_;
  std::set<std::pair<absl::Time, Task>> timers_in_order_;
  std::map<Task, Refusal> refusals_;
  std::set<Task> unreported_;  // Refused since they last wrote a status.
  absl::Time schedules_from_ = absl::InfinitePast();
};

// Turns on the admission plugins that count on the configured models.
Settings SettingsFor(const WorkloadConfig& config, Settings settings);

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_WORKLOADS_WORKLOADS_H_
