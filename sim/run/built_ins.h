// The cluster's own actors, as actions that the scheduler interleaves.

#ifndef RECKON_SIM_RUN_BUILT_INS_H_
#define RECKON_SIM_RUN_BUILT_INS_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "engine/actors/workloads/workloads.h"
#include "sim/run/world.h"

namespace reckon::sim {

class BuiltIns {
 public:
  struct DueTask {
    Action action;
    std::function<absl::Status()> run;
  };

  // The workload models take part if the scenario asks for them.
  explicit BuiltIns(World& world);
  ~BuiltIns();

  // The work that is due now, by its action without the occurrence.
  std::map<ActionId, DueTask>& Due();
  // Makes at most one request.
  void Run(const ActionId& action);
  std::optional<absl::Time> NextTimer() const;
  // CronJobs take their turns only while a step waits, or no run would rest.
  void SetWaiting(bool waiting);

 private:
  World& world_;
  std::unique_ptr<Workloads> workloads_;
  size_t effects_seen_ = 0;
  bool waiting_ = false;
  std::map<ActionId, DueTask> due_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_BUILT_INS_H_
