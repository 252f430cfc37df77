#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/actors/workloads/model.h"
#include "engine/actors/workloads/pod_inputs.h"
#include "model/base/timestamp.h"
#include "model/object.h"

namespace reckon {
namespace {

using Outcome = PodBehaviour::Outcome;

// Reported at once for a crash loop: as many as a Job allows by default.
constexpr int kCrashLoopRestarts = 6;
// The exit codes of a process that SIGKILL and SIGTERM end.
constexpr int kKilled = 137;
constexpr int kTerminated = 143;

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

Value Terminated(int exit_code, absl::Time started, absl::Time ended) {
  return Value::Object(
      {{"terminated",
        Value::Object({{"exitCode", exit_code},
                       {"finishedAt", FormatTimestamp(ended)},
                       {"reason", exit_code == 0 ? "Completed" : "Error"},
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
            Terminated(succeeded ? 0 : behaviour.exit_code, started, ended)};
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
                       : Stage{"", Terminated(0, started, started), true}));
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

// Like an address, it follows from names, and so is the same in every run.
std::string DigestOf(absl::string_view text) {
  std::string digest;
  for (uint64_t part = 0; part < 4; ++part)
    absl::StrAppend(&digest,
                    absl::Hex(StableHash(part, text), absl::kZeroPad16));
  return digest;
}

// What the runtime tells of a container that it has made.
Value WithRuntime(const Value& status, const Value& container,
                  const Value& pod) {
  const absl::string_view image = container["image"].as_string();
  const size_t tag = image.find(':', image.rfind('/') + 1);
  return status.With("allocatedResources", container["resources"]["requests"])
      .With("containerID",
            "containerd://" +
                DigestOf(absl::StrCat(NamespaceOf(pod), "/", NameOf(pod), "/",
                                      container["name"].as_string())))
      .With("imageID", image.find('@') != image.npos
                           ? std::string(image)
                           : absl::StrCat(image.substr(0, tag),
                                          "@sha256:", DigestOf(image)))
      .With("resources", container["resources"]);
}

// The host, the generation and, if they have started, the containers' details.
Value WithDetails(Value pod, bool has_started, const Look& look) {
  const Value spec = pod["spec"];
  const std::string host =
      AddressOfNode(spec["nodeName"].copy_string(), look.state);
  const Value hosts = Value::Array({Value::Object({{"ip", host}})});
  pod = WithCondition(pod, "PodReadyToStartContainers",
                      has_started && !HasEnded(pod), "", "", look.now);
  Value status = pod["status"]
                     .With("hostIP", host)
                     .With("hostIPs", hosts)
                     .With("observedGeneration", GenerationOf(pod));
  if (spec["hostNetwork"].as_bool())
    status = status.With("podIP", host).With("podIPs", hosts);
  for (absl::string_view type : {"PodScheduled", "PodReadyToStartContainers",
                                 "Initialized", "ContainersReady", "Ready"}) {
    const Value& condition = ConditionOf(pod, type);
    status = status.With(
        "conditions",
        status["conditions"].WithItem(
            &condition - pod["status"]["conditions"].items().data(),
            condition.With("observedGeneration", GenerationOf(pod))));
  }
  for (const auto& [list, statuses] :
       {std::pair("containers", "containerStatuses"),
        std::pair("initContainers", "initContainerStatuses")}) {
    for (size_t i = 0; has_started && i < spec[list].size(); ++i) {
      status = status.With(
          statuses,
          status[statuses].WithItem(i, WithRuntime(status[statuses].item(i),
                                                   spec[list].item(i), pod)));
    }
  }
  return pod.With("status", status);
}

absl::Time ArrivalOf(const Value& pod, const Look& look) {
  const Value& recorded = pod["status"]["startTime"];
  return TimeOf(recorded.is_null() ? FormatTimestamp(look.now) : recorded);
}

// When its containers started, or will if nothing holds them back.
absl::Time StartOf(const Value& pod, const PodBehaviour& behaviour,
                   const Look& look) {
  const absl::Time planned = ArrivalOf(pod, look) + behaviour.start_after;
  if (!look.config.extended()) return planned;
  const Value& status = pod["status"];
  return std::max(planned,
                  TimeOf(status["phase"] == "Pending"
                             ? FormatTimestamp(look.now)
                             : status["containerStatuses"].item(
                                   0)["state"]["running"]["startedAt"]));
}

Step Report(const Value& pod, const Stage& stage, absl::Time started,
            bool has_started, const Look& look) {
  const Value& recorded = pod["status"]["startTime"];
  Value wanted = WithReadiness(
      WithContainers(pod.WithPath({"status", "startTime"},
                                  recorded.is_null() ? FormatTimestamp(look.now)
                                                     : recorded),
                     stage, started),
      stage, look.now);
  if (has_started) wanted = WithAddress(wanted);
  if (look.config.extended()) wanted = WithDetails(wanted, has_started, look);
  return StatusStep(look, kPods, pod, wanted);
}

// A server that is asked to stop has done its work, and a task has not.
Step ReportStop(const Value& pod, const PodBehaviour& behaviour, bool killed,
                const Look& look) {
  const bool has_started = pod["status"]["phase"] != "Pending";
  const int exit_code =
      killed || !has_started                     ? kKilled
      : behaviour.outcome == Outcome::kCrashLoop ? behaviour.exit_code
      : pod["spec"]["restartPolicy"] == "Always" ? 0
                                                 : kTerminated;
  const absl::Time started = std::min(StartOf(pod, behaviour, look), look.now);
  const Value& restarts =
      pod["status"]["containerStatuses"].item(0)["restartCount"];
  return Report(pod,
                {exit_code == 0 ? "Succeeded" : "Failed",
                 Terminated(exit_code, started, look.now), false,
                 static_cast<int>(restarts.as_int())},
                started, has_started, look);
}

Step NextForDeleted(const Value& pod, const PodBehaviour& behaviour,
                    Look& look) {
  const absl::Duration grace =
      absl::Seconds(pod["metadata"]["deletionGracePeriodSeconds"].as_int());
  const absl::Time deadline = TimeOf(pod["metadata"]["deletionTimestamp"]);
  const bool forced = grace == absl::ZeroDuration();
  if (!forced && !look.Reached(std::min(
                     deadline, deadline - grace + behaviour.stop_after)))
    return std::nullopt;
  if (look.config.extended() && !HasEnded(pod))
    return ReportStop(pod, behaviour, forced || behaviour.stop_after > grace,
                      look);
  return forced ? std::nullopt : RemovePod(pod, look);
}

// The state of containers that cannot be made; null if they can.
Value WaitForInputs(const Value& pod, const Look& look) {
  if (!look.config.extended() || pod["status"]["phase"] != "Pending")
    return nullptr;
  for (const PodInput& input : InputsOf(pod["spec"])) {
    const std::string missing =
        WhatIsMissing(input, NamespaceOf(pod), look.state);
    if (missing.empty()) continue;
    return Waiting(input.is_mounted ? "ContainerCreating"
                                    : "CreateContainerConfigError")
        .WithPath({"waiting", "message"}, missing);
  }
  return nullptr;
}

}  // namespace

Step NextForKubelet(const ObjectKey& key, Look& look) {
  const Value& pod = look.state.Get(key);
  const std::string node = pod["spec"]["nodeName"].copy_string();
  if (node.empty() || (look.config.extended() && look.index.IsLost(node)))
    return std::nullopt;
  const PodBehaviour behaviour = look.config.BehaviourOf(pod);
  if (IsDeleting(pod)) return NextForDeleted(pod, behaviour, look);
  if (HasEnded(pod)) return std::nullopt;

  const absl::Time started = StartOf(pod, behaviour, look);
  const Value waiting = WaitForInputs(pod, look);
  const Stage stage = waiting.is_null() ? StageOf(behaviour, started, look)
                                        : Stage{"Pending", waiting};
  return Report(pod, stage, started, stage.phase != "Pending", look);
}

}  // namespace reckon
