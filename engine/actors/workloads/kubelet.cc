#include "absl/strings/str_cat.h"
#include "engine/actors/workloads/model.h"
#include "model/base/timestamp.h"
#include "model/object.h"

namespace reckon {
namespace {

using Outcome = PodBehaviour::Outcome;

// Reported at once for a crash loop: as many as a Job allows by default.
constexpr int kCrashLoopRestarts = 6;

// What all of a Pod's containers are doing.
struct Stage {
  absl::string_view phase;
  Value state;
  bool ready = false;
  int restarts = 0;
};

Value Waiting(absl::string_view reason) {
  return Value().WithPath({"waiting", "reason"}, reason);
}

Value Terminated(bool succeeded, absl::Time started, absl::Time ended) {
  return Value::Object(
      {{"terminated",
        Value::Object({{"exitCode", succeeded ? 0 : 1},
                       {"finishedAt", FormatTimestamp(ended)},
                       {"reason", succeeded ? "Completed" : "Error"},
                       {"startedAt", FormatTimestamp(started)}})}});
}

Stage StageOf(const PodBehaviour& behaviour, absl::Time started, Look& look) {
  const Outcome outcome = *behaviour.outcome;
  if (!look.Reached(started)) return {"Pending", Waiting("ContainerCreating")};
  if (outcome == Outcome::kNoImage)
    return {"Pending", Waiting("ImagePullBackOff")};
  if (outcome == Outcome::kCrashLoop)
    return {"Running", Waiting("CrashLoopBackOff"), false, kCrashLoopRestarts};
  const absl::Time ended = started + behaviour.end_after;
  if ((outcome == Outcome::kSucceed || outcome == Outcome::kFail) &&
      look.Reached(ended)) {
    const bool succeeded = outcome == Outcome::kSucceed;
    return {succeeded ? "Succeeded" : "Failed",
            Terminated(succeeded, started, ended)};
  }
  return {"Running",
          Value().WithPath({"running", "startedAt"}, FormatTimestamp(started)),
          outcome != Outcome::kUnready &&
              look.Reached(started + behaviour.ready_after)};
}

Value ContainerStatus(const Value& container, const Stage& stage) {
  return Value::Object({{"image", container["image"]},
                        {"name", container["name"]},
                        {"ready", stage.ready},
                        {"restartCount", stage.restarts},
                        {"started", stage.state.Has("running")},
                        {"state", stage.state}});
}

Value WithContainers(const Value& pod, const Stage& stage, absl::Time started) {
  Value status = pod["status"].With("phase", stage.phase);
  std::vector<Value> statuses;
  for (const Value& container : pod["spec"]["containers"].items())
    statuses.push_back(ContainerStatus(container, stage));
  status = status.With("containerStatuses",
                       Value::Array(std::exchange(statuses, {})));
  for (const Value& container : pod["spec"]["initContainers"].items()) {
    const bool runs_beside =
        container["restartPolicy"] == "Always" || stage.phase == "Pending";
    statuses.push_back(ContainerStatus(
        container, runs_beside
                       ? stage
                       : Stage{"", Terminated(true, started, started), true}));
  }
  return pod.With("status", status.With("initContainerStatuses",
                                        Value::Array(std::move(statuses))));
}

Value WithReadiness(Value pod, const Stage& stage, absl::Time now) {
  bool gates_open = true;
  for (const Value& gate : pod["spec"]["readinessGates"].items()) {
    gates_open &= ConditionHolds(pod, gate["conditionType"].as_string());
  }
  const absl::string_view why_not = stage.phase == "Succeeded" ? "PodCompleted"
                                    : stage.phase == "Failed"
                                        ? "PodFailed"
                                        : "ContainersNotReady";
  pod = WithCondition(pod, "PodScheduled", true, "", "", now);
  pod = WithCondition(pod, "Initialized", true, "", "", now);
  pod = WithCondition(pod, "ContainersReady", stage.ready,
                      stage.ready ? "" : why_not, "", now);
  return WithCondition(pod, "Ready", stage.ready && gates_open,
                       !stage.ready ? why_not
                       : gates_open ? ""
                                    : "ReadinessGatesNotReady",
                       "", now);
}

// By name, so that it does not depend on the order in which Pods start.
Value WithAddress(const Value& pod) {
  if (pod["status"].Has("podIP")) return pod;
  const uint64_t hash =
      StableHash(StableHash(0, NamespaceOf(pod)), NameOf(pod));
  const std::string address =
      absl::StrCat("10.", 128 + (hash & 127), ".", (hash >> 8) & 255, ".",
                   1 + (hash >> 16) % 254);
  return pod.With(
      "status",
      pod["status"]
          .With("podIP", address)
          .With("podIPs", Value::Array({Value::Object({{"ip", address}})})));
}

Step NextForDeleted(const Value& pod, const PodBehaviour& behaviour,
                    Look& look) {
  const absl::Duration grace =
      absl::Seconds(pod["metadata"]["deletionGracePeriodSeconds"].as_int());
  const absl::Time deadline = TimeOf(pod["metadata"]["deletionTimestamp"]);
  if (grace == absl::ZeroDuration() ||
      !look.Reached(
          std::min(deadline, deadline - grace + behaviour.stop_after)))
    return std::nullopt;
  Step step = DeleteStep(look, kPods, pod, Propagation::kBackground);
  step->body =
      step->body.Without("propagationPolicy").With("gracePeriodSeconds", 0);
  return step;
}

}  // namespace

Step NextForKubelet(const ObjectKey& key, Look& look) {
  const Value& pod = look.state.Get(key);
  if (pod["spec"]["nodeName"].empty()) return std::nullopt;
  const PodBehaviour behaviour = look.config.BehaviourOf(pod);
  if (IsDeleting(pod)) return NextForDeleted(pod, behaviour, look);
  if (HasEnded(pod)) return std::nullopt;

  const Value& recorded = pod["status"]["startTime"];
  const Value arrived =
      recorded.is_null() ? FormatTimestamp(look.now) : recorded;
  const absl::Time started = TimeOf(arrived) + behaviour.start_after;
  const Stage stage = StageOf(behaviour, started, look);
  Value wanted = WithReadiness(
      WithContainers(pod.WithPath({"status", "startTime"}, arrived), stage,
                     started),
      stage, look.now);
  if (stage.phase != "Pending") wanted = WithAddress(wanted);
  return StatusStep(look, kPods, pod, wanted);
}

}  // namespace reckon
