#include <algorithm>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "model/object.h"
#include "sim/workloads/model.h"

namespace reckon {
namespace {

constexpr char kRevisionLabel[] = "controller-revision-hash";

absl::string_view RevisionOf(const Value& pod) {
  return LabelsOf(pod)[kRevisionLabel].as_string();
}

class Members {
 public:
  Members(const Value& set, const std::vector<Value>& pods, Revisions revisions,
          Look& look)
      : set_(set),
        spec_(set["spec"]),
        look_(look),
        revisions_(std::move(revisions)),
        current_(
            revisions_.Named(set["status"]["currentRevision"].as_string())),
        first_(spec_["ordinals"]["start"].as_int()),
        end_(first_ + spec_["replicas"].as_int()),
        partition_(
            first_ +
            spec_["updateStrategy"]["rollingUpdate"]["partition"].as_int()),
        ordered_(spec_["podManagementPolicy"] != "Parallel") {
    if (current_.is_null()) current_ = revisions_.latest;
    for (const Value& pod : pods) {
      int64_t ordinal = 0;
      if (absl::SimpleAtoi(
              absl::StripPrefix(NameOf(pod), absl::StrCat(NameOf(set), "-")),
              &ordinal))
        pods_[ordinal] = pod;
    }
  }

  Step Next() {
    if (!IsDeleting(set_)) {
      if (Step step = Converge()) return step;
      const auto is_live = [&](const Value& revision) {
        return revision.SameAs(current_) || CountAt(revision) > 0;
      };
      if (Step step = TrimRevisions(set_, revisions_, is_live, look_))
        return step;
    }
    return StatusStep(look_, kStatefulSets, set_,
                      set_.With("status", Status()));
  }

 private:
  bool IsHealthy(const Value& pod) const {
    return !IsDeleting(pod) && IsAvailable(pod, set_, look_);
  }
  bool IsCondemned(int64_t ordinal) const {
    return ordinal < first_ || ordinal >= end_;
  }
  Step Delete(const Value& pod) const {
    return IsDeleting(pod) ? std::nullopt
                           : DeleteStep(look_, kPods, pod, "Background");
  }

  std::string ClaimName(const Value& claim_template, int64_t ordinal) const {
    return absl::StrCat(NameOf(claim_template), "-", NameOf(set_), "-",
                        ordinal);
  }

  // The retention policy works by making claims the dependents of what goes.
  Value WithRetention(const Value& claim, int64_t ordinal,
                      const Value& pod) const {
    const Value& policy = spec_["persistentVolumeClaimRetentionPolicy"];
    std::vector<Value> owners;
    for (const Value& reference : OwnerReferencesOf(claim).items()) {
      const absl::string_view uid = reference["uid"].as_string();
      if (uid != UidOf(set_) && uid != UidOf(pod)) owners.push_back(reference);
    }
    if (IsCondemned(ordinal) && policy["whenScaled"] == "Delete") {
      owners.push_back(ControllerReference(pod));
    } else if (policy["whenDeleted"] == "Delete") {
      owners.push_back(ControllerReference(set_));
    }
    return WithMetadata(
        claim, "ownerReferences",
        owners.empty() ? Value() : Value::Array(std::move(owners)));
  }

  // Sets `usable` to whether a new Pod could mount them all.
  Step NextForClaims(int64_t ordinal, const Value& pod, bool& usable) const {
    usable = true;
    for (const Value& claim_template : spec_["volumeClaimTemplates"].items()) {
      const ObjectKey key{kClaims, std::string(NamespaceOf(set_)),
                          ClaimName(claim_template, ordinal)};
      if (const Value& claim = look_.state.Get(key); !claim.is_null()) {
        usable &= !IsDeleting(claim);
        if (Step step = PatchStep(look_, kClaims, claim,
                                  WithRetention(claim, ordinal, pod)))
          return step;
      } else if (!IsCondemned(ordinal) &&
                 (pod.is_null() || pod["status"]["phase"] == "Pending")) {
        Value made =
            WithMetadata(WithMetadata(claim_template, "name", key.name),
                         "namespace", key.ns);
        for (const Member& label : spec_["selector"]["matchLabels"].members())
          made = WithLabel(made, label.key(), label.value);
        return CreateStep(look_, kClaims,
                          WithRetention(made.Without("status"), ordinal, pod));
      }
    }
    return std::nullopt;
  }

  Value NewMember(int64_t ordinal) const {
    const Value& revision = ordinal < partition_ ? current_ : revisions_.latest;
    const std::string name = absl::StrCat(NameOf(set_), "-", ordinal);
    Value pod = WithMetadata(NewPod(set_, revision["data"]["spec"]["template"]),
                             "name", name);
    pod = WithLabel(pod, kRevisionLabel, NameOf(revision));
    pod = WithLabel(pod, "statefulset.kubernetes.io/pod-name", name);
    pod = WithLabel(pod, "apps.kubernetes.io/pod-index", absl::StrCat(ordinal));
    std::vector<Value> volumes;
    for (const Value& claim_template : spec_["volumeClaimTemplates"].items()) {
      volumes.push_back(Value::Object({{"name", NameOf(claim_template)}})
                            .WithPath({"persistentVolumeClaim", "claimName"},
                                      ClaimName(claim_template, ordinal)));
    }
    for (const Value& volume : pod["spec"]["volumes"].items()) {
      const auto same_name = [&](const Value& other) {
        return other["name"] == volume["name"];
      };
      if (std::none_of(volumes.begin(), volumes.end(), same_name))
        volumes.push_back(volume);
    }
    return pod.With("spec",
                    pod["spec"]
                        .With("hostname", name)
                        .With("subdomain", spec_["serviceName"])
                        .With("volumes", Value::Array(std::move(volumes))));
  }

  // Fills the ordinals from the bottom, then empties and updates from the top.
  Step Converge() const {
    for (int64_t ordinal = first_; ordinal < end_; ++ordinal) {
      const Value pod = pods_.contains(ordinal) ? pods_.at(ordinal) : Value();
      bool usable = false;
      if (Step step = NextForClaims(ordinal, pod, usable)) return step;
      if (pod.is_null() && usable)
        return CreateStep(look_, kPods, NewMember(ordinal));
      if (HasEnded(pod) && !IsDeleting(pod)) return Delete(pod);
      if (ordered_ && !IsHealthy(pod)) return std::nullopt;
    }
    for (auto member = pods_.rbegin(); member != pods_.rend(); ++member) {
      const auto& [ordinal, pod] = *member;
      if (!IsCondemned(ordinal)) continue;
      bool usable = false;
      if (Step step = NextForClaims(ordinal, pod, usable)) return step;
      if (ordered_ || !IsDeleting(pod)) return Delete(pod);
    }
    if (spec_["updateStrategy"]["type"] == "OnDelete") return std::nullopt;
    for (int64_t ordinal = end_ - 1;
         ordinal >= partition_ && pods_.contains(ordinal); --ordinal) {
      const Value& pod = pods_.at(ordinal);
      if (RevisionOf(pod) != NameOf(revisions_.latest)) return Delete(pod);
      if (!IsHealthy(pod)) break;
    }
    return std::nullopt;
  }

  template <typename Predicate>
  int64_t Count(Predicate holds) const {
    return std::count_if(pods_.begin(), pods_.end(), [&](const auto& member) {
      return holds(member.second);
    });
  }

  int64_t CountAt(const Value& revision) const {
    return Count([&](const Value& pod) {
      return !IsDeleting(pod) && RevisionOf(pod) == NameOf(revision);
    });
  }

  Value Status() const {
    const int64_t wanted = end_ - first_;
    const int64_t ready = Count(IsReady);
    const int64_t updated = CountAt(revisions_.latest);
    const bool rolled_out =
        spec_["updateStrategy"]["type"] == "RollingUpdate" &&
        std::ssize(pods_) == wanted && updated == wanted && ready == wanted;
    const Value& current = rolled_out ? revisions_.latest : current_;
    return Value::Object({{"availableReplicas", Count([&](const Value& pod) {
                             return IsAvailable(pod, set_, look_);
                           })},
                          {"collisionCount", 0},
                          {"currentReplicas", CountAt(current)},
                          {"currentRevision", NameOf(current)},
                          {"observedGeneration", GenerationOf(set_)},
                          {"readyReplicas", ready},
                          {"replicas", pods_.size()},
                          {"updateRevision", NameOf(revisions_.latest)},
                          {"updatedReplicas", updated}});
  }

  const Value& set_;
  const Value& spec_;
  Look& look_;
  const Revisions revisions_;
  Value current_;  // The revision that a rollout starts from.
  const int64_t first_;
  const int64_t end_;
  const int64_t partition_;
  const bool ordered_;
  std::map<int64_t, Value> pods_;  // By ordinal.
};

}  // namespace

Step NextForStatefulSet(const ObjectKey& key, Look& look) {
  const Value& set = look.state.Get(key);
  if (set.is_null()) return std::nullopt;
  const auto [pods, step] = Claim(set, kPods, look);
  if (step.has_value()) return step;
  Revisions revisions = RevisionsOf(set, "controller.kubernetes.io/hash", look);
  return revisions.step.has_value()
             ? revisions.step
             : Members(set, pods, std::move(revisions), look).Next();
}

}  // namespace reckon
