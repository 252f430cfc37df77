// How the simulated nodes and their Pods behave.

#ifndef RECKON_ENGINE_ACTORS_WORKLOADS_CONFIG_H_
#define RECKON_ENGINE_ACTORS_WORKLOADS_CONFIG_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "model/meta/selector.h"
#include "model/value.h"

namespace reckon {

struct PodBehaviour {
  enum class Outcome {
    kRun,        // Becomes ready and stays so.
    kUnready,    // Runs and never becomes ready.
    kNoImage,    // Never starts: ImagePullBackOff.
    kCrashLoop,  // Starts, and is never up for long: CrashLoopBackOff.
    kSucceed,
    kFail,
  };

  // Which Pods; in the two patterns, * stands for any text.
  std::string name = "*";
  std::string image = "*";  // Of any container.
  LabelSelector labels;

  // If unset, a Pod that would be restarted runs, and any other succeeds.
  std::optional<Outcome> outcome;
  absl::Duration start_after;                   // From reaching its node.
  absl::Duration ready_after;                   // From starting.
  absl::Duration end_after = absl::Seconds(1);  // From starting.
  absl::Duration stop_after;                    // From being deleted.
};

struct WorkloadConfig {
  // From a scenario's `workloads`, as docs/workloads.md gives it, or null.
  static absl::StatusOr<WorkloadConfig> Parse(const Value& value);

  // The first rule that matches, or else the default; its outcome is set.
  PodBehaviour BehaviourOf(const Value& pod) const;

  // How many Nodes are made, once a Pod needs one and the cluster has none.
  int nodes = 1;
  // False leaves Deployments, Jobs and the like to real controllers.
  bool controllers = true;
  std::vector<PodBehaviour> pods;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_WORKLOADS_CONFIG_H_
