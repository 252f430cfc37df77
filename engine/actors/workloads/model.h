// What the workload models share. Like the engine's built-in actors, a model
// looks at one object and names the next request, which follows from the state.

#ifndef RECKON_ENGINE_ACTORS_WORKLOADS_MODEL_H_
#define RECKON_ENGINE_ACTORS_WORKLOADS_MODEL_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/actors/step.h"
#include "engine/actors/workloads/config.h"
#include "engine/actors/workloads/index.h"
#include "engine/settings.h"

namespace reckon {

// A model's request that the API refused.
struct Refused {
  Verb verb = Verb::kCreate;
  std::string message;
};

// One look at the cluster.
struct Look : ClusterView {
  // Whether the time has come. If not, the model looks again then.
  bool Reached(absl::Time time) {
    if (time > now) wake = std::min(wake, time);
    return time <= now;
  }

  const WorkloadConfig& config;
  Index& index;  // Of `state`.
  const Settings& settings;
  // A CronJob's earlier turns do not count.
  absl::Time schedules_from;
  // If set, the model is asked only for its status, which it would otherwise
  // never get to.
  const Refused* refused = nullptr;
  absl::Time wake = absl::InfiniteFuture();
};

// The models. The object may be gone.
Step NextForDeployment(const ObjectKey& key, Look& look);
Step NextForReplicaSet(const ObjectKey& key, Look& look);
Step NextForStatefulSet(const ObjectKey& key, Look& look);
Step NextForDaemonSet(const ObjectKey& key, Look& look);
Step NextForJob(const ObjectKey& key, Look& look);
Step NextForClaim(const ObjectKey& key, Look& look);
Step NextForVolume(const ObjectKey& key, Look& look);
Step NextForScheduler(const ObjectKey& key, Look& look);
Step NextForKubelet(const ObjectKey& key, Look& look);
Step NextForPodCollector(const ObjectKey& key, Look& look);
Step NextForCronJob(const ObjectKey& key, Look& look);
Step NextForBudget(const ObjectKey& key, Look& look);
Step NextForQuota(const ObjectKey& key, Look& look);
Step NextForToken(const ObjectKey& key, Look& look);
// A key with no name stands for the Nodes that the cluster starts with.
Step NextForNode(const ObjectKey& key, Look& look);
// These are of a Service.
Step NextForEndpoints(const ObjectKey& key, Look& look);
Step NextForSlices(const ObjectKey& key, Look& look);
Step NextForLoadBalancer(const ObjectKey& key, Look& look);
// These are of a Namespace.
Step NextForDefaultAccount(const ObjectKey& key, Look& look);
Step NextForRootAuthority(const ObjectKey& key, Look& look);

// Whether one of the ReplicaSet's Pods has yet to end.
bool HasUnendedPods(const Value& replica_set, const Look& look);

// Makes the configured Nodes, unless the cluster has others.
Step NextNode(const Look& look);
// Makes one more, if the number is not fixed and `suits` would take a new one.
Step NextExtraNode(const Look& look,
                   absl::FunctionRef<bool(const Value&)> suits);
// The Node's own address, or else one that follows from its name.
std::string AddressOfNode(const std::string& name, const State& state);
// Whether a Pod with this spec may run on the node.
bool FitsNode(const Value& pod_spec, const Value& node);

// The distant past if the value is no timestamp.
absl::Time TimeOf(const Value& timestamp);
// A number, or a percentage of `total`.
int64_t Scaled(const Value& amount, int64_t total, bool round_up);

// A selector that is malformed selects nothing.
bool Selects(const Value& selector, const Value& labels);

// The Pods of a namespace that a selector picks, by name.
std::vector<Value> PodsSelectedBy(absl::string_view ns, const Value& selector,
                                  const Look& look);

bool IsReady(const Value& pod);
// When its Ready condition last changed.
absl::Time ReadyTime(const Value& pod);
// Ready for at least the owner's minReadySeconds.
bool IsAvailable(const Value& pod, const Value& owner, Look& look);

// Adopts an orphan or releases `unselected`, which may be null: whichever comes
// first by name.
Step NextOwnershipChange(const Value& owner, absl::string_view storage,
                         const Value& unselected, const Look& look);

// The ReplicaSets or revisions that `owner` controls, oldest first. If one is
// to be adopted or released first, that is `step`. For Pods, see ClaimPods.
struct Claimed {
  std::vector<Value> objects;
  Step step;
};
Claimed Claim(const Value& owner, absl::string_view storage, const Look& look);

// A Pod from the template, owned by `owner` and named after it.
Value NewPod(const Value& owner, const Value& pod_template);
// Ten characters that name a template.
std::string HashOf(const Value& pod_template);

// Deletes a Pod with no grace period.
Step RemovePod(const Value& pod, const Look& look);

// Patches `object` into `wanted`, in which what is empty need not be left out.
Step ChangeStep(const Look& look, absl::string_view storage,
                const Value& object, const Value& wanted,
                absl::string_view subresource = "");
// Writes the status of `wanted`, in which zero counts need not be left out.
Step StatusStep(const Look& look, absl::string_view storage,
                const Value& object, const Value& wanted);

// The history of a StatefulSet's or DaemonSet's template.
struct Revisions {
  // The one of that name; null if there is none.
  Value Named(absl::string_view name) const;

  std::vector<Value> all;
  Value latest;  // Of the present template. Null while `step` makes it.
  Step step;
};
// `hash_label` is the label under which a new revision carries its hash.
Revisions RevisionsOf(const Value& owner, absl::string_view hash_label,
                      const Look& look);
// Deletes the oldest revision past the owner's limit that `is_live` rejects.
Step TrimRevisions(const Value& owner, const Revisions& revisions,
                   absl::FunctionRef<bool(const Value&)> is_live,
                   const Look& look);

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_WORKLOADS_MODEL_H_
