// Which built-in actors have work, kept up to date change by change.

#ifndef RECKON_ENGINE_ACTORS_TASK_QUEUE_H_
#define RECKON_ENGINE_ACTORS_TASK_QUEUE_H_

#include <set>

#include "engine/actors/built_in_task.h"
#include "engine/actors/deletion_index.h"
#include "engine/actors/garbage_collector.h"
#include "engine/actors/step.h"

namespace reckon {

// The actors keep no memory of their own: each step follows from the state, so
// they carry on from any point of a log.
class TaskQueue {
 public:
  explicit TaskQueue(bool collect) : collect_(collect) {}

  // `cluster` is as the change's request left it.
  void Observe(const Change& change, const ClusterView& cluster);

  // The tasks that have a step to make.
  const std::set<BuiltInTask>& Pending(const ClusterView& cluster);
  // Whether Pending can be anything but empty.
  bool MayHavePending() const { return !pending_.empty() || !woken_.empty(); }

  // The task's next request, with its caller.
  Step Next(const BuiltInTask& task, const ClusterView& cluster) const;

  // A task that made no progress rests until it is woken or retried.
  void Finished(const BuiltInTask& task, bool progressed);
  bool RetryStalled();

 private:
  void WakeDefinitionStatus(const Change& change);
  void WakeDeletionActors(const Change& change, const ClusterView& cluster);

  bool collect_;
  GarbageCollector collector_;
  DeletionIndex deletions_;
  std::set<BuiltInTask> woken_;  // Not looked at since something changed.
  std::set<BuiltInTask> pending_;
  std::set<BuiltInTask> stalled_;
  std::set<BuiltInTask> name_conflicts_;  // Of CRDs that were denied a name.
};

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_TASK_QUEUE_H_
