#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "engine/actors/workloads/model.h"
#include "engine/actors/workloads/pod_summary.h"
#include "model/object.h"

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

// Which nodes should have a Pod of the set, and what they have.
class Placement {
 public:
  // `daemon` is as NewDaemon makes it.
  explicit Placement(Value daemon) : daemon_(std::move(daemon)) {}

  void Count(const Value& pod, int sign) {
    const std::string node(NodeOf(pod));
    ListIn(places_[node].pods, AgeOf(pod), pod, sign);
    changed_.insert(node);
    CountIn(by_hash_, LabelsOf(pod)[kHashLabel].copy_string(), sign);
  }

  // Must come before the rest. Empties `changed_nodes`.
  void Update(std::set<std::string>& changed_nodes, const Look& look) {
    if (!std::exchange(has_seen_nodes_, true)) {
      for (const Index::Item& node : look.index.nodes())
        changed_.insert(node.key.name);
    }
    changed_.merge(std::exchange(changed_nodes, {}));
    for (const std::string& name : std::exchange(changed_, {})) {
      Place& place = places_[name];
      CountPlace(name, place, -1);
      const Value& node = look.state.Get({kNodes, "", name});
      place.wanted = !node.is_null() && FitsNode(daemon_["spec"], node);
      place.kept = place.surplus = nullptr;
      for (const auto& [age, pod] : place.pods) {
        const bool kept = place.wanted && place.kept.is_null();
        if (kept) place.kept = pod;
        if ((!kept || HasEnded(pod)) && !IsDeleting(pod) &&
            place.surplus.is_null())
          place.surplus = pod;
      }
      CountPlace(name, place, 1);
    }
  }

  Step Next(const Value& set, Look& look) const {
    if (!surplus_.empty())
      return DeleteStep(look, kPods, surplus_.begin()->second,
                        Propagation::kBackground);
    if (!vacant_.empty())
      return CreateStep(look, kPods, PinnedTo(daemon_, vacant_.begin()->first));
    const Value& strategy = set["spec"]["updateStrategy"];
    if (strategy["type"] == "OnDelete" || outdated_.empty())
      return std::nullopt;
    const int64_t allowed =
        std::max<int64_t>(Scaled(strategy["rollingUpdate"]["maxUnavailable"],
                                 wanted_, /*round_up=*/true),
                          1);
    if (wanted_ - ready_and_staying_.Available(set, look) < allowed)
      return DeleteStep(look, kPods, outdated_.begin()->second,
                        Propagation::kBackground);
    // Replacing a Pod that is down costs no availability.
    const Value& least_ready = outdated_by_ready_time_.rbegin()->second;
    return IsAvailable(least_ready, set, look)
               ? std::nullopt
               : DeleteStep(look, kPods, least_ready, Propagation::kBackground);
  }

  bool HasPodsOf(const Value& revision) const {
    return by_hash_.contains(LabelsOf(revision)[kHashLabel].copy_string());
  }

  Value Status(const Value& set, Look& look) const {
    const int64_t available = ready_.Available(set, look);
    return Value::Object(
        {{"currentNumberScheduled", wanted_ - std::ssize(vacant_)},
         {"desiredNumberScheduled", wanted_},
         {"numberAvailable", available},
         {"numberReady", ready_.size()},
         {"numberUnavailable", wanted_ - available},
         {"observedGeneration", GenerationOf(set)},
         {"updatedNumberScheduled", updated_}});
  }

 private:
  struct Place {
    std::map<Age, Value> pods;
    bool wanted = false;
    Value kept;     // The oldest Pod, if the node should have one.
    Value surplus;  // The next Pod to delete, if any.
  };

  void CountPlace(const std::string& node, const Place& place, int sign) {
    if (!place.surplus.is_null())
      ListIn(surplus_, AgeOf(place.surplus), place.surplus, sign);
    if (!place.wanted) return;
    wanted_ += sign;
    const Value& pod = place.kept;
    if (pod.is_null()) return CountIn(vacant_, node, sign);
    const bool updated =
        LabelsOf(pod)[kHashLabel] == LabelsOf(daemon_)[kHashLabel];
    if (updated) updated_ += sign;
    ready_.Count(pod, sign);
    if (IsDeleting(pod)) return;
    ready_and_staying_.Count(pod, sign);
    if (updated) return;
    ListIn(outdated_, node, pod, sign);
    ListIn(outdated_by_ready_time_,
           {IsReady(pod) ? ReadyTime(pod) : absl::InfiniteFuture(), node}, pod,
           sign);
  }

  Value daemon_;
  std::map<std::string, Place> places_;  // By node.
  std::set<std::string> changed_;        // Nodes that Update has yet to see.
  bool has_seen_nodes_ = false;
  std::map<std::string, int64_t> by_hash_;  // Of all the Pods.
  std::map<Age, Value> surplus_;

  // These are of the nodes that should have a Pod, and the Pods kept there.
  int64_t wanted_ = 0;
  int64_t updated_ = 0;
  std::map<std::string, int64_t> vacant_;
  ReadyPods ready_;
  ReadyPods ready_and_staying_;
  std::map<std::string, Value> outdated_;
  std::map<std::pair<absl::Time, std::string>, Value> outdated_by_ready_time_;
};

}  // namespace

Step NextForDaemonSet(const ObjectKey& key, Look& look) {
  const Value& set = look.state.Get(key);
  if (set.is_null() || IsDeleting(set)) return std::nullopt;
  if (Step step = NextNode(look)) return step;
  const Revisions revisions = RevisionsOf(set, kHashLabel, look);
  const ClaimedPods<Placement> claimed = ClaimPods<Placement>(
      key, set, NewDaemon(set, LabelsOf(revisions.latest)[kHashLabel]), look);
  if (claimed.step.has_value()) return claimed.step;
  if (revisions.step.has_value()) return revisions.step;

  Placement& placement = claimed.summary;
  placement.Update(claimed.changed_others, look);
  if (look.refused == nullptr) {
    if (Step step = placement.Next(set, look)) return step;
    const auto is_live = [&](const Value& revision) {
      return placement.HasPodsOf(revision);
    };
    if (Step step = TrimRevisions(set, revisions, is_live, look)) return step;
  }
  return StatusStep(look, kDaemonSets, set,
                    set.With("status", placement.Status(set, look)));
}

}  // namespace reckon
