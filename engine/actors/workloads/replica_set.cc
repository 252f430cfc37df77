#include <map>
#include <tuple>

#include "absl/strings/numbers.h"
#include "engine/actors/workloads/model.h"
#include "engine/actors/workloads/pod_summary.h"
#include "model/object.h"

namespace reckon {
namespace {

// Lower goes first when there are too many.
using Worth = std::tuple<bool, bool, bool, int>;

Worth WorthOf(const Value& pod) {
  int cost = 0;
  if (!absl::SimpleAtoi(
          AnnotationsOf(pod)["controller.kubernetes.io/pod-deletion-cost"]
              .as_string(),
          &cost))
    cost = 0;
  return {!pod["spec"]["nodeName"].empty(),
          pod["status"]["phase"].as_string() == "Running", IsReady(pod), cost};
}

// The least worth first, and the newest among equals.
struct DeletionOrder {
  bool operator()(const std::pair<Worth, Age>& a,
                  const std::pair<Worth, Age>& b) const {
    return std::tie(a.first, b.second) < std::tie(b.first, a.second);
  }
};

struct Replicas {
  explicit Replicas(const Value& labels)
      : template_labels(
            LabelSelector::FromValue(Value::Object({{"matchLabels", labels}}))
                .value()) {}

  void Count(const Value& pod, int sign) {
    if (HasEnded(pod)) return;
    unended += sign;
    if (IsDeleting(pod)) return;
    ListIn(active, {WorthOf(pod), AgeOf(pod)}, pod, sign);
    ready.Count(pod, sign);
    if (template_labels.Matches(LabelsOf(pod))) fully_labeled += sign;
  }

  LabelSelector template_labels;
  int64_t unended = 0;
  // The rest leave out Pods that are being deleted.
  std::map<std::pair<Worth, Age>, Value, DeletionOrder> active;
  ReadyPods ready;
  int64_t fully_labeled = 0;
};

ClaimedPods<Replicas> ReplicasOf(const Value& set, const Look& look) {
  return ClaimPods<Replicas>(
      {kReplicaSets, std::string(NamespaceOf(set)), std::string(NameOf(set))},
      set, LabelsOf(set["spec"]["template"]), look);
}

Value StatusOf(const Value& set, const Replicas& pods, Look& look) {
  const Value status =
      Value::Object({{"availableReplicas", pods.ready.Available(set, look)},
                     {"fullyLabeledReplicas", pods.fully_labeled},
                     {"observedGeneration", GenerationOf(set)},
                     {"readyReplicas", pods.ready.size()},
                     {"replicas", pods.active.size()}});
  if (!look.settings.release.Has("DeploymentReplicaSetTerminatingReplicas"))
    return status;
  return status.With("terminatingReplicas",
                     pods.unended - std::ssize(pods.active));
}

// The first refusal stands until a request succeeds, as its message has a
// generated name.
Value WithFailure(const Value& set, const Value& status, const Look& look) {
  if (look.refused == nullptr) return set.With("status", status);
  const Value kept = set.With(
      "status", status.With("conditions", set["status"]["conditions"]));
  return ConditionHolds(set, "ReplicaFailure")
             ? kept
             : WithCondition(kept, "ReplicaFailure", true,
                             look.refused->verb == Verb::kDelete
                                 ? "FailedDelete"
                                 : "FailedCreate",
                             look.refused->message, look.now);
}

}  // namespace

bool HasUnendedPods(const Value& replica_set, const Look& look) {
  return ReplicasOf(replica_set, look).summary.unended > 0;
}

Step NextForReplicaSet(const ObjectKey& key, Look& look) {
  const Value& set = look.state.Get(key);
  if (set.is_null()) return std::nullopt;
  const ClaimedPods<Replicas> claimed = ReplicasOf(set, look);
  if (claimed.step.has_value()) return claimed.step;
  const Replicas& pods = claimed.summary;

  const int64_t surplus =
      IsDeleting(set) || look.refused != nullptr
          ? 0
          : std::ssize(pods.active) - set["spec"]["replicas"].as_int();
  if (surplus < 0)
    return CreateStep(look, kPods, NewPod(set, set["spec"]["template"]));
  if (surplus > 0)
    return DeleteStep(look, kPods, pods.active.begin()->second,
                      Propagation::kBackground);
  return StatusStep(look, kReplicaSets, set,
                    WithFailure(set, StatusOf(set, pods, look), look));
}

}  // namespace reckon
