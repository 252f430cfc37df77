#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "engine/actors/workloads/model.h"
#include "engine/actors/workloads/pod_summary.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kRevisionLabel[] = "controller-revision-hash";

absl::string_view RevisionOf(const Value& pod) {
  return LabelsOf(pod)[kRevisionLabel].as_string();
}

// A set's Pods, and the ordinals that need no second look until their Pod or
// one of their claims changes.
struct Ordinals {
  explicit Ordinals(const Value& basis) : name(basis["name"].copy_string()) {}

  static Value BasisOf(const Value& set) {
    return set["spec"]
        .Without("replicas")
        .Without("updateStrategy")
        .With("name", NameOf(set));
  }

  void Count(const Value& pod, int sign) {
    const std::optional<Numbered> member = SplitNumber(NameOf(pod));
    if (!member.has_value() || member->prefix != name) return;
    ListIn(pods, member->number, pod, sign);
    ready.Count(pod, sign);
    if (!IsDeleting(pod))
      CountIn(by_revision, std::string(RevisionOf(pod)), sign);
    Recheck(member->number);
  }

  void Recheck(int64_t ordinal) {
    filled.Erase(ordinal);
    updated.Erase(ordinal);
    if (pods.contains(ordinal)) {
      removable.insert(ordinal);
    } else {
      removable.erase(ordinal);
    }
  }

  std::string name;
  std::map<int64_t, Value> pods;
  ReadyPods ready;
  std::map<std::string, int64_t> by_revision;  // Without those being deleted.
  IntervalSet filled;                          // Fill has nothing to do there.
  std::set<int64_t> removable;  // If condemned, Shrink may have work there.
  IntervalSet updated;          // Healthy, and at `updated_to`.
  std::string updated_to;
};

class Members {
 public:
  Members(const Value& set, Ordinals& ordinals, Revisions revisions, Look& look)
      : set_(set),
        spec_(set["spec"]),
        ordinals_(ordinals),
        pods_(ordinals.pods),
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
  }

  Step Next() {
    if (!IsDeleting(set_) && look_.refused == nullptr) {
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
    return IsDeleting(pod)
               ? std::nullopt
               : DeleteStep(look_, kPods, pod, Propagation::kBackground);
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
  Step Converge() {
    if (Step step = Fill()) return step;
    if (ordinals_.filled.NextAbsent(first_) < end_) return std::nullopt;
    if (Step step = Shrink()) return step;
    if (HighestCondemned().has_value() ||
        spec_["updateStrategy"]["type"] == "OnDelete")
      return std::nullopt;
    return Update();
  }

  Step Fill() {
    for (int64_t ordinal = ordinals_.filled.NextAbsent(first_); ordinal < end_;
         ordinal = ordinals_.filled.NextAbsent(ordinal)) {
      const Value pod = pods_.contains(ordinal) ? pods_.at(ordinal) : Value();
      bool usable = false;
      if (Step step = NextForClaims(ordinal, pod, usable)) return step;
      if (pod.is_null() && usable)
        return CreateStep(look_, kPods, NewMember(ordinal));
      if (HasEnded(pod) && !IsDeleting(pod)) return Delete(pod);
      if (ordered_ && !IsHealthy(pod)) break;
      ordinals_.filled.Insert(ordinal);
    }
    return std::nullopt;
  }

  std::optional<int64_t> HighestCondemned() const {
    const std::set<int64_t>& removable = ordinals_.removable;
    if (!removable.empty() && *removable.rbegin() >= end_)
      return *removable.rbegin();
    const auto kept = removable.lower_bound(first_);
    return kept == removable.begin() ? std::nullopt
                                     : std::optional(*std::prev(kept));
  }

  Step Shrink() {
    while (const std::optional<int64_t> ordinal = HighestCondemned()) {
      const Value& pod = pods_.at(*ordinal);
      bool usable = false;
      if (Step step = NextForClaims(*ordinal, pod, usable)) return step;
      if (ordered_ || !IsDeleting(pod)) return Delete(pod);
      ordinals_.removable.erase(*ordinal);
    }
    return std::nullopt;
  }

  Step Update() {
    const std::string latest(NameOf(revisions_.latest));
    if (std::exchange(ordinals_.updated_to, latest) != latest)
      ordinals_.updated = {};
    for (int64_t ordinal = ordinals_.updated.PreviousAbsent(end_ - 1);
         ordinal >= partition_ && pods_.contains(ordinal);
         ordinal = ordinals_.updated.PreviousAbsent(ordinal)) {
      const Value& pod = pods_.at(ordinal);
      if (RevisionOf(pod) != latest) return Delete(pod);
      if (!IsHealthy(pod)) break;
      ordinals_.updated.Insert(ordinal);
    }
    return std::nullopt;
  }

  int64_t CountAt(const Value& revision) const {
    const auto found =
        ordinals_.by_revision.find(std::string(NameOf(revision)));
    return found != ordinals_.by_revision.end() ? found->second : 0;
  }

  Value Status() const {
    const int64_t wanted = end_ - first_;
    const int64_t ready = ordinals_.ready.size();
    const int64_t updated = CountAt(revisions_.latest);
    const bool rolled_out =
        spec_["updateStrategy"]["type"] == "RollingUpdate" &&
        std::ssize(pods_) == wanted && updated == wanted && ready == wanted;
    const Value& current = rolled_out ? revisions_.latest : current_;
    return Value::Object(
        {{"availableReplicas", ordinals_.ready.Available(set_, look_)},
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
  Ordinals& ordinals_;
  const std::map<int64_t, Value>& pods_;
  Look& look_;
  const Revisions revisions_;
  Value current_;  // The revision that a rollout starts from.
  const int64_t first_;
  const int64_t end_;
  const int64_t partition_;
  const bool ordered_;
};

}  // namespace

Step NextForStatefulSet(const ObjectKey& key, Look& look) {
  const Value& set = look.state.Get(key);
  if (set.is_null()) return std::nullopt;
  const ClaimedPods<Ordinals> claimed =
      ClaimPods<Ordinals>(key, set, Ordinals::BasisOf(set), look);
  if (claimed.step.has_value()) return claimed.step;
  for (const std::string& claim : std::exchange(claimed.changed_others, {})) {
    if (const std::optional<Numbered> member = SplitNumber(claim))
      claimed.summary.Recheck(member->number);
  }
  Revisions revisions = RevisionsOf(set, "controller.kubernetes.io/hash", look);
  return revisions.step.has_value()
             ? revisions.step
             : Members(set, claimed.summary, std::move(revisions), look).Next();
}

}  // namespace reckon
