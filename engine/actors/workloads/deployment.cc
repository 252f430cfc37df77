#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/actors/workloads/model.h"
#include "model/base/timestamp.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kHashLabel[] = "pod-template-hash";
constexpr char kRevision[] = "deployment.kubernetes.io/revision";
constexpr char kRevisionHistory[] = "deployment.kubernetes.io/revision-history";

int64_t Size(const Value& object) {
  return object["spec"]["replicas"].as_int();
}

// A set that has just been scaled down may still report more than it will keep.
int64_t Available(const Value& set) {
  return std::min(Size(set), set["status"]["availableReplicas"].as_int());
}

int64_t RevisionOf(const Value& set) {
  int64_t revision = 0;
  return absl::SimpleAtoi(AnnotationsOf(set)[kRevision].as_string(), &revision)
             ? revision
             : 0;
}

class Rollout {
 public:
  Rollout(const Value& deployment, std::vector<Value> sets, Look& look)
      : deployment_(deployment), spec_(deployment["spec"]), look_(look) {
    for (Value& set : sets) {
      if (current_.is_null() && WithLabel(set["spec"]["template"], kHashLabel,
                                          nullptr) == spec_["template"]) {
        current_ = std::move(set);
      } else {
        old_.push_back(std::move(set));
      }
    }
    const Value& limits = spec_["strategy"]["rollingUpdate"];
    surge_ = Scaled(limits["maxSurge"], Size(deployment), /*round_up=*/true);
    const int64_t unavailable =
        Scaled(limits["maxUnavailable"], Size(deployment), /*round_up=*/false);
    min_available_ =
        Size(deployment) -
        (limits.is_null() || surge_ + unavailable > 0 ? unavailable : 1);
  }

  Step Next() {
    if (!IsDeleting(deployment_) && look_.refused == nullptr) {
      if (Step step = spec_["paused"].as_bool() ? ScalePaused() : Roll())
        return step;
      if (Step step = TrimHistory()) return step;
    }
    return StatusStep(look_, kDeployments, deployment_, WithStatus());
  }

 private:
  template <typename Measure>
  int64_t Sum(Measure measure) const {
    int64_t sum = measure(current_);
    for (const Value& set : old_) sum += measure(set);
    return sum;
  }

  int64_t Reported(absl::string_view field) const {
    return Sum([&](const Value& set) { return set["status"][field].as_int(); });
  }

  Value Resized(Value set, int64_t size) const {
    set = WithAnnotation(set, "deployment.kubernetes.io/desired-replicas",
                         absl::StrCat(Size(deployment_)));
    set = WithAnnotation(set, "deployment.kubernetes.io/max-replicas",
                         absl::StrCat(Size(deployment_) + surge_));
    return set.WithPath({"spec", "replicas"}, size);
  }

  Step Resize(const Value& set, int64_t size) const {
    return PatchStep(look_, kReplicaSets, set, Resized(set, size));
  }

  // The set for the present template, as the newest revision.
  Value AsCurrent(Value set) const {
    for (const Member& annotation : AnnotationsOf(deployment_).members()) {
      if (annotation.key() != kRevision &&
          annotation.key() !=
              "kubectl.kubernetes.io/last-applied-configuration") {
        set = WithAnnotation(set, annotation.key(), annotation.value);
      }
    }
    int64_t next = 1;
    for (const Value& other : old_)
      next = std::max(next, RevisionOf(other) + 1);
    if (const int64_t had = RevisionOf(set); had < next) {
      const absl::string_view history =
          AnnotationsOf(set)[kRevisionHistory].as_string();
      if (had > 0)
        set = WithAnnotation(
            set, kRevisionHistory,
            absl::StrCat(history, history.empty() ? "" : ",", had));
      set = WithAnnotation(set, kRevision, absl::StrCat(next));
    }
    return set.WithPathOrWithout({"spec", "minReadySeconds"},
                                 spec_["minReadySeconds"]);
  }

  Value NewSet() const {
    const std::string hash = HashOf(spec_["template"]);
    const Value pod_template = WithLabel(spec_["template"], kHashLabel, hash);
    return Value::Object(
        {{"metadata",
          Value::Object({{"labels", LabelsOf(pod_template)},
                         {"name", absl::StrCat(NameOf(deployment_), "-", hash)},
                         {"namespace", NamespaceOf(deployment_)},
                         {"ownerReferences",
                          Value::Array({ControllerReference(deployment_)})}})},
         {"spec",
          Value::Object({{"selector", spec_["selector"].WithPath(
                                          {"matchLabels", kHashLabel}, hash)},
                         {"template", pod_template}})}});
  }

  bool OldPodsRemain() const {
    return std::any_of(old_.begin(), old_.end(), [&](const Value& set) {
      return HasUnendedPods(set, look_);
    });
  }

  Step Roll() const {
    if (spec_["strategy"]["type"] == "Recreate") {
      for (const Value& set : old_) {
        if (Size(set) > 0) return Resize(set, 0);
      }
      if (OldPodsRemain()) return std::nullopt;
    }
    const int64_t room =
        std::max<int64_t>(Size(deployment_) + surge_ - Sum(Size), 0);
    const int64_t size = std::min(Size(deployment_), Size(current_) + room);
    if (current_.is_null())
      return CreateStep(look_, kReplicaSets,
                        Resized(AsCurrent(NewSet()), size));
    if (Step step = PatchStep(look_, kReplicaSets, current_,
                              Resized(AsCurrent(current_), size)))
      return step;
    return ShrinkOld();
  }

  // Unhealthy replicas go first, since they cost no availability.
  Step ShrinkOld() const {
    const int64_t spare =
        Sum(Size) - min_available_ - (Size(current_) - Available(current_));
    if (spare <= 0) return std::nullopt;
    for (const Value& set : old_) {
      if (Size(set) > Available(set))
        return Resize(set, std::max(Available(set), Size(set) - spare));
    }
    const int64_t spare_available = Sum(Available) - min_available_;
    for (const Value& set : old_) {
      if (Size(set) > 0 && spare_available > 0)
        return Resize(set, std::max<int64_t>(Size(set) - spare_available, 0));
    }
    return std::nullopt;
  }

  // A paused Deployment still scales, if only one of its sets has replicas.
  Step ScalePaused() const {
    std::vector<Value> sets = old_;
    if (!current_.is_null()) sets.push_back(current_);
    if (Sum(Size) > 0)
      std::erase_if(sets, [](const Value& set) { return Size(set) == 0; });
    if (sets.empty() || (Sum(Size) > 0 && sets.size() > 1)) return std::nullopt;
    return Resize(sets.back(), Size(deployment_));
  }

  bool IsComplete() const {
    const int64_t wanted = Size(deployment_);
    return !current_.is_null() &&
           current_["status"]["replicas"].as_int() == wanted &&
           Reported("replicas") == wanted &&
           Reported("availableReplicas") == wanted;
  }

  Step TrimHistory() const {
    if (!IsComplete() ||
        std::ssize(old_) <= spec_["revisionHistoryLimit"].as_int())
      return std::nullopt;
    const Value& oldest = *std::min_element(
        old_.begin(), old_.end(), [](const Value& a, const Value& b) {
          return RevisionOf(a) < RevisionOf(b);
        });
    return Size(oldest) > 0 || IsDeleting(oldest)
               ? std::nullopt
               : DeleteStep(look_, kReplicaSets, oldest,
                            Propagation::kBackground);
  }

  // As WithCondition, with the lastUpdateTime that a Deployment's carry.
  Value WithUpdated(const Value& object, absl::string_view type,
                    const Value& status, absl::string_view reason,
                    absl::string_view message, bool touch = false) const {
    const Value& before = ConditionOf(object, type);
    if (!touch && before["status"] == status &&
        before["reason"].as_string() == reason &&
        before["message"].as_string() == message)
      return object;
    const Value updated = WithCondition(object, type, status == "True", reason,
                                        message, look_.now);
    const Value& conditions = updated["status"]["conditions"];
    const Value& condition = ConditionOf(updated, type);
    return updated.WithPath(
        {"status", "conditions"},
        conditions.WithItem(
            &condition - conditions.items().data(),
            condition.With("status", status)
                .With("lastUpdateTime", FormatTimestamp(look_.now))));
  }

  bool HasProgressed(const Value& status) const {
    const Value& before = deployment_["status"];
    const auto rise = [&](absl::string_view field) {
      return status[field].as_int() - before[field].as_int();
    };
    return rise("updatedReplicas") > 0 || rise("readyReplicas") > 0 ||
           rise("availableReplicas") > 0 ||
           rise("replicas") - rise("updatedReplicas") < 0;
  }

  Value WithProgress(const Value& object) const {
    if (spec_["paused"].as_bool())
      return WithUpdated(object, "Progressing", "Unknown", "DeploymentPaused",
                         "Deployment is paused");
    if (current_.is_null()) return object;
    const std::string subject =
        absl::StrCat("ReplicaSet ", Quoted(NameOf(current_)));
    const Value& condition = ConditionOf(object, "Progressing");
    const std::string done = subject + " has successfully progressed.";
    // Once a rollout is done, losing Pods does not start another.
    if (IsComplete() || condition["message"] == done)
      return WithUpdated(object, "Progressing", "True",
                         "NewReplicaSetAvailable", done);
    const bool same_rollout =
        absl::StartsWith(condition["message"].as_string(), subject);
    const bool moved = !same_rollout || HasProgressed(object["status"]);
    const absl::Time since =
        moved ? look_.now : TimeOf(condition["lastUpdateTime"]);
    if (!moved && condition["reason"] == "ProgressDeadlineExceeded")
      return object;
    if (look_.Reached(
            since + absl::Seconds(spec_["progressDeadlineSeconds"].as_int()))) {
      return WithUpdated(object, "Progressing", "False",
                         "ProgressDeadlineExceeded",
                         subject + " has timed out progressing.");
    }
    return WithUpdated(object, "Progressing", "True", "ReplicaSetUpdated",
                       subject + " is progressing.", moved);
  }

  // Repeats why a set cannot make its Pods, the newest set's reason first.
  Value WithReplicaFailure(const Value& object) const {
    constexpr char kType[] = "ReplicaFailure";
    Value failure = ConditionOf(current_, kType);
    for (const Value& set : old_) {
      if (failure.is_null()) failure = ConditionOf(set, kType);
    }
    if (!failure.is_null())
      return WithUpdated(object, kType, failure["status"],
                         failure["reason"].as_string(),
                         failure["message"].as_string());
    const Value& all = object["status"]["conditions"];
    const Value& former = ConditionOf(object, kType);
    return former.is_null()
               ? object
               : object.WithPath({"status", "conditions"},
                                 all.WithoutItem(&former - all.items().data()));
  }

  Value WithStatus() const {
    const int64_t available = Reported("availableReplicas");
    Value object = deployment_.With(
        "status",
        Value::Object(
            {{"availableReplicas", available},
             {"conditions", deployment_["status"]["conditions"]},
             {"observedGeneration", GenerationOf(deployment_)},
             {"readyReplicas", Reported("readyReplicas")},
             {"replicas", Reported("replicas")},
             {"unavailableReplicas",
              std::max<int64_t>(Sum(Size) - available, 0)},
             {"updatedReplicas", current_["status"]["replicas"].as_int()}}));
    if (look_.settings.release.Has("DeploymentReplicaSetTerminatingReplicas"))
      object = object.WithPath({"status", "terminatingReplicas"},
                               Reported("terminatingReplicas"));
    // Written through /status, where an annotation moves no generation.
    if (!current_.is_null())
      object =
          WithAnnotation(object, kRevision, AnnotationsOf(current_)[kRevision]);
    object =
        available >= min_available_
            ? WithUpdated(object, "Available", "True",
                          "MinimumReplicasAvailable",
                          "Deployment has minimum availability.")
            : WithUpdated(object, "Available", "False",
                          "MinimumReplicasUnavailable",
                          "Deployment does not have minimum availability.");
    return WithReplicaFailure(WithProgress(object));
  }

  const Value& deployment_;
  const Value& spec_;
  Look& look_;
  Value current_;  // The set with the present template, or null.
  std::vector<Value> old_;
  int64_t surge_;
  int64_t min_available_;
};

}  // namespace

Step NextForDeployment(const ObjectKey& key, Look& look) {
  const Value& deployment = look.state.Get(key);
  if (deployment.is_null()) return std::nullopt;
  auto [sets, step] = Claim(deployment, kReplicaSets, look);
  return step.has_value() ? step
                          : Rollout(deployment, std::move(sets), look).Next();
}

}  // namespace reckon
