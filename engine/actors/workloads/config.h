// How the simulated nodes and their Pods behave.

#ifndef RECKON_ENGINE_ACTORS_WORKLOADS_CONFIG_H_
#define RECKON_ENGINE_ACTORS_WORKLOADS_CONFIG_H_

#include <optional>
#include <set>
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
  int exit_code = 1;                            // If it fails.
};

struct WorkloadConfig {
  static constexpr int kLatestVersion = 2;
  static constexpr int kMaxNodes = 5000;

  // From a scenario's `workloads`, as docs/workloads.md gives it, or null.
  static absl::StatusOr<WorkloadConfig> Parse(const Value& value);

  // The first rule that matches, or else the default; its outcome is set.
  PodBehaviour BehaviourOf(const Value& pod) const;

  // Whether the models do what version 2 added. A saved run replays only under
  // the version that made it.
  bool extended() const { return version >= 2; }

  int version = kLatestVersion;
  // How many Nodes are made if the cluster has none. If unset, as many as the
  // Pods need.
  std::optional<int> nodes;
  // What those Nodes offer, where that is not the default.
  Value capacity;
  // False leaves Deployments, Jobs and the like to real controllers.
  bool controllers = true;
  // The models that do not run, by their names in the log.
  std::set<std::string, std::less<>> without;
  std::vector<PodBehaviour> pods;
  // In PEM, for kube-root-ca.crt. If empty, one that has signed nothing.
  std::string authority;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_WORKLOADS_CONFIG_H_
