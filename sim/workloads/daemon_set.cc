#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/workloads/model.h"

namespace reckon {
namespace {

constexpr char kHashLabel[] = "controller-revision-hash";
constexpr absl::string_view kRequiredTerms[] = {
    "spec", "affinity", "nodeAffinity",
    "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"};

absl::string_view NodeOf(const Value& pod) {
  const Value& bound = pod["spec"]["nodeName"];
  return (bound.empty() ? pod.At(kRequiredTerms)
                              .item(0)["matchFields"]
                              .item(0)["values"]
                              .item(0)
                        : bound)
      .as_string();
}

// The set's Pod, for any node.
Value NewDaemon(const Value& set, const Value& hash) {
  Value pod = WithLabel(NewPod(set, set["spec"]["template"]), kHashLabel, hash);
  pod =
      WithLabel(pod, "pod-template-generation",
                AnnotationsOf(set)["deprecated.daemonset.template.generation"]);
  Value tolerations = pod["spec"]["tolerations"];
  for (absl::string_view trouble :
       {"not-ready", "unreachable", "disk-pressure", "memory-pressure",
        "pid-pressure", "unschedulable"}) {
    const bool evicts = trouble == "not-ready" || trouble == "unreachable";
    const Value toleration =
        Value::Object({{"effect", evicts ? "NoExecute" : "NoSchedule"},
                       {"key", absl::StrCat("node.kubernetes.io/", trouble)},
                       {"operator", "Exists"}});
    if (!tolerations.Contains(toleration))
      tolerations = tolerations.WithAppended(toleration);
  }
  return pod.WithPath({"spec", "tolerations"}, tolerations);
}

Value PinnedTo(const Value& pod, absl::string_view node) {
  const Value field = Value::Object({{"key", "metadata.name"},
                                     {"operator", "In"},
                                     {"values", Value::Array({node})}});
  return pod.WithPath(
      kRequiredTerms,
      Value::Array({Value::Object({{"matchFields", Value::Array({field})}})}));
}

// The Pod on each node that should have one; null where it is missing.
using Placement = std::map<std::string, Value>;

Step NextForRollout(const Value& set, const Placement& placement,
                    const Value& hash, Look& look) {
  const Value& strategy = set["spec"]["updateStrategy"];
  if (strategy["type"] == "OnDelete") return std::nullopt;
  const auto is_down = [&](const Value& pod) {
    return IsDeleting(pod) || !IsAvailable(pod, set, look);
  };
  const int64_t down =
      std::count_if(placement.begin(), placement.end(),
                    [&](const auto& entry) { return is_down(entry.second); });
  const int64_t allowed =
      std::max<int64_t>(Scaled(strategy["rollingUpdate"]["maxUnavailable"],
                               std::ssize(placement), /*round_up=*/true),
                        1);
  for (const auto& [node, pod] : placement) {
    if (pod.is_null() || IsDeleting(pod) || LabelsOf(pod)[kHashLabel] == hash)
      continue;
    if (is_down(pod) || down < allowed)
      return DeleteStep(look, kPods, pod, "Background");
  }
  return std::nullopt;
}

Value StatusOf(const Value& set, const Placement& placement, const Value& hash,
               Look& look) {
  const auto count = [&](auto holds) {
    return std::count_if(
        placement.begin(), placement.end(), [&](const auto& entry) {
          return !entry.second.is_null() && holds(entry.second);
        });
  };
  const int64_t available =
      count([&](const Value& pod) { return IsAvailable(pod, set, look); });
  return Value::Object(
      {{"currentNumberScheduled", count([](const Value&) { return true; })},
       {"desiredNumberScheduled", placement.size()},
       {"numberAvailable", available},
       {"numberReady", count(IsReady)},
       {"numberUnavailable", std::ssize(placement) - available},
       {"observedGeneration", GenerationOf(set)},
       {"updatedNumberScheduled", count([&](const Value& pod) {
          return LabelsOf(pod)[kHashLabel] == hash;
        })}});
}

}  // namespace

Step NextForDaemonSet(const ObjectKey& key, Look& look) {
  const Value& set = look.state.Get(key);
  if (set.is_null() || IsDeleting(set)) return std::nullopt;
  if (Step step = NextNode(look)) return step;
  const Claimed pods = Claim(set, kPods, look);
  if (pods.step.has_value()) return pods.step;
  const Revisions revisions = RevisionsOf(set, kHashLabel, look);
  if (revisions.step.has_value()) return revisions.step;

  const Value& hash = LabelsOf(revisions.latest)[kHashLabel];
  const Value daemon = NewDaemon(set, hash);
  Placement placement;
  look.state.ForEach(kNodes, "", [&](const Value& node) {
    if (FitsNode(daemon["spec"], node))
      placement[std::string(NameOf(node))] = nullptr;
  });
  for (const Value& pod : pods.objects) {
    const auto place = placement.find(std::string(NodeOf(pod)));
    const bool wanted = place != placement.end() && place->second.is_null();
    if (wanted) place->second = pod;
    if ((!wanted || HasEnded(pod)) && !IsDeleting(pod))
      return DeleteStep(look, kPods, pod, "Background");
  }
  for (const auto& [node, pod] : placement) {
    if (pod.is_null()) return CreateStep(look, kPods, PinnedTo(daemon, node));
  }
  if (Step step = NextForRollout(set, placement, hash, look)) return step;
  const auto is_live = [&](const Value& revision) {
    return std::any_of(
        pods.objects.begin(), pods.objects.end(), [&](const Value& pod) {
          return LabelsOf(pod)[kHashLabel] == LabelsOf(revision)[kHashLabel];
        });
  };
  if (Step step = TrimRevisions(set, revisions, is_live, look)) return step;
  return StatusStep(look, kDaemonSets, set,
                    set.With("status", StatusOf(set, placement, hash, look)));
}

}  // namespace reckon
