#include "model/readiness/kind_readiness.h"

#include <initializer_list>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "model/base/timestamp.h"
#include "model/object.h"

namespace reckon {
namespace {

using Pending = std::optional<Readiness>;

Readiness Current(std::string why) {
  return {Verdict::kCurrent, std::move(why)};
}
Readiness InProgress(std::string why) {
  return {Verdict::kInProgress, std::move(why)};
}
Readiness Failed(std::string why) { return {Verdict::kFailed, std::move(why)}; }

bool Is(const Value& condition, absl::string_view type,
        absl::string_view status) {
  return condition["type"].as_string() == type &&
         condition["status"].as_string() == status;
}

int64_t Wanted(const Value& object) {
  return object["spec"]["replicas"].as_int(1);
}

// The first of these counts in the status that is below `wanted`.
Pending Below(const Value& object, int64_t wanted,
              std::initializer_list<absl::string_view> counts) {
  for (const absl::string_view name : counts) {
    const int64_t count = object["status"][name].as_int();
    if (count < wanted) {
      return InProgress(absl::StrCat(name, " is ", count, " of ", wanted));
    }
  }
  return std::nullopt;
}

Pending Surplus(const Value& object) {
  const int64_t replicas = object["status"]["replicas"].as_int();
  if (replicas <= Wanted(object)) return std::nullopt;
  return InProgress(absl::StrCat("replicas is ", replicas, ", above the ",
                                 Wanted(object), " wanted"));
}

Readiness AllReady(int64_t count) {
  return Current(absl::StrCat(count, " of ", count, " replicas are ready"));
}

Readiness OfDeployment(const Value& object, absl::Time) {
  const Value& progress = ConditionOf(object, "Progressing");
  if (progress["reason"] == "ProgressDeadlineExceeded") {
    return Failed(DescribeCondition(progress));
  }
  const int64_t wanted = Wanted(object);
  const int64_t updated = object["status"]["updatedReplicas"].as_int();
  for (const Pending& pending :
       {Below(object, wanted, {"replicas", "updatedReplicas"}), Surplus(object),
        Below(object, updated, {"availableReplicas"}),
        Below(object, wanted, {"readyReplicas"})}) {
    if (pending) return *pending;
  }
  constexpr int64_t kNever = std::numeric_limits<int32_t>::max();
  if (object["spec"]["progressDeadlineSeconds"].as_int(kNever) != kNever &&
      !(ConditionHolds(object, "Progressing") &&
        progress["reason"] == "NewReplicaSetAvailable")) {
    return InProgress("the new ReplicaSet is not available yet");
  }
  if (!ConditionHolds(object, "Available"))
    return InProgress("Available is not True");
  return AllReady(wanted);
}

Readiness OfStatefulSet(const Value& object, absl::Time) {
  const Value& strategy = object["spec"]["updateStrategy"];
  if (strategy["type"] == "OnDelete") {
    return Current("the OnDelete strategy has no rollout to wait for");
  }
  const int64_t wanted = Wanted(object);
  for (const Pending& pending :
       {Below(object, wanted, {"replicas", "readyReplicas"}),
        Surplus(object)}) {
    if (pending) return *pending;
  }
  const Value& partition = strategy["rollingUpdate"]["partition"];
  if (partition.is_int()) {
    return Below(object, wanted - partition.as_int(), {"updatedReplicas"})
        .value_or(AllReady(wanted));
  }
  if (Pending pending = Below(object, wanted, {"currentReplicas"})) {
    return *pending;
  }
  if (object["status"]["currentRevision"].as_string() !=
      object["status"]["updateRevision"].as_string()) {
    return InProgress("currentRevision is not yet updateRevision");
  }
  return AllReady(wanted);
}

Readiness OfReplicaSet(const Value& object, absl::Time) {
  if (ConditionHolds(object, "ReplicaFailure")) {
    return InProgress(DescribeCondition(ConditionOf(object, "ReplicaFailure")));
  }
  return Below(object, Wanted(object),
               {"fullyLabeledReplicas", "availableReplicas", "readyReplicas"})
      .value_or(Surplus(object).value_or(AllReady(Wanted(object))));
}

Readiness OfDaemonSet(const Value& object, absl::Time) {
  if (!object["metadata"].Has("generation")) {
    return InProgress("metadata.generation is missing");
  }
  for (const char* field : {"observedGeneration", "desiredNumberScheduled"}) {
    if (!object["status"].Has(field)) {
      return InProgress(absl::StrCat("status.", field, " is missing"));
    }
  }
  const int64_t wanted = object["status"]["desiredNumberScheduled"].as_int();
  return Below(object, wanted,
               {"currentNumberScheduled", "updatedNumberScheduled",
                "numberAvailable", "numberReady"})
      .value_or(AllReady(wanted));
}

Readiness OfPod(const Value& object, absl::Time now) {
  const absl::string_view phase = object["status"]["phase"].as_string();
  if (HasEnded(object)) {
    return Current(absl::StrCat("it has finished, in phase ", phase));
  }
  if (phase == "Running") {
    if (ConditionHolds(object, "Ready"))
      return Current("it is running and ready");
    for (const Value& each : object["status"]["containerStatuses"].items()) {
      if (each["state"]["waiting"]["reason"] == "CrashLoopBackOff") {
        return Failed(absl::StrCat("container ", each["name"].as_string(),
                                   " is in CrashLoopBackOff"));
      }
    }
    return InProgress("it is running but not ready");
  }
  if (phase.empty()) return InProgress("it has no phase yet");
  if (phase != "Pending") {
    return {Verdict::kUnknown, absl::StrCat("its phase is ", phase)};
  }
  const Value& scheduled = ConditionOf(object, "PodScheduled");
  if (!Is(scheduled, "PodScheduled", "False") ||
      scheduled["reason"] != "Unschedulable") {
    return InProgress("it is pending");
  }
  const absl::Time created =
      ParseTimestamp(object["metadata"]["creationTimestamp"].as_string())
          .value_or(absl::InfinitePast());
  return {now - created < absl::Seconds(15) ? Verdict::kInProgress
                                            : Verdict::kFailed,
          DescribeCondition(scheduled)};
}

Readiness OfJob(const Value& object, absl::Time) {
  for (const Value& condition : object["status"]["conditions"].items()) {
    if (Is(condition, "Failed", "True")) {
      return Failed(DescribeCondition(condition));
    }
    if (Is(condition, "Complete", "True")) {
      return Current(DescribeCondition(condition));
    }
  }
  return object["status"]["startTime"].empty()
             ? InProgress("it has not started")
             : Current("it is running");
}

Readiness OfClaim(const Value& object, absl::Time) {
  return object["status"]["phase"] == "Bound" ? Current("it is bound")
                                              : InProgress("it is not bound");
}

Readiness OfService(const Value& object, absl::Time) {
  if (object["spec"]["type"] == "LoadBalancer" &&
      object["spec"]["clusterIP"].empty()) {
    return InProgress("it has no cluster IP yet");
  }
  return Current("it is ready");
}

Readiness OfDefinition(const Value& object, absl::Time) {
  for (const Value& condition : object["status"]["conditions"].items()) {
    if (Is(condition, "NamesAccepted", "False") ||
        (Is(condition, "Established", "False") &&
         condition["reason"] != "Installing")) {
      return Failed(DescribeCondition(condition));
    }
    if (Is(condition, "Established", "True")) {
      return Current("it is established");
    }
  }
  return InProgress("it is not established yet");
}

Readiness Always(const Value&, absl::Time) {
  return Current("its kind is always ready");
}

struct Rule {
  absl::string_view group;
  absl::string_view kind;
  Readiness (*judge)(const Value& object, absl::Time now);
};

constexpr Rule kRules[] = {
    {"", "ConfigMap", Always},
    {"", "PersistentVolumeClaim", OfClaim},
    {"", "Pod", OfPod},
    {"", "Secret", Always},
    {"", "Service", OfService},
    {"apiextensions.k8s.io", "CustomResourceDefinition", OfDefinition},
    {"apps", "DaemonSet", OfDaemonSet},
    {"apps", "Deployment", OfDeployment},
    {"apps", "ReplicaSet", OfReplicaSet},
    {"apps", "StatefulSet", OfStatefulSet},
    {"batch", "CronJob", Always},
    {"batch", "Job", OfJob},
    {"extensions", "DaemonSet", OfDaemonSet},
    {"extensions", "Deployment", OfDeployment},
    {"extensions", "ReplicaSet", OfReplicaSet},
    {"policy", "PodDisruptionBudget", Always},
};

}  // namespace

std::optional<Readiness> ReadinessByKind(const Value& object, absl::Time now) {
  const absl::string_view group =
      GroupVersion::Parse(object["apiVersion"].as_string()).group;
  for (const Rule& rule : kRules) {
    if (rule.group == group && rule.kind == object["kind"].as_string()) {
      return rule.judge(object, now);
    }
  }
  return std::nullopt;
}

std::string DescribeCondition(const Value& condition) {
  std::string text = absl::StrCat(condition["type"].as_string(), " is ",
                                  condition["status"].as_string());
  const absl::string_view reason = condition["reason"].as_string();
  const absl::string_view message = condition["message"].as_string();
  if (!reason.empty()) absl::StrAppend(&text, " (", reason, ")");
  if (!message.empty()) absl::StrAppend(&text, ": ", message);
  return text;
}

}  // namespace reckon
