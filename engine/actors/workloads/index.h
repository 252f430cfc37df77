// Finds related objects for the workload models, so that a step costs the same
// in a cluster of any size. All but IsLost follows from the state.

#ifndef RECKON_ENGINE_ACTORS_WORKLOADS_INDEX_H_
#define RECKON_ENGINE_ACTORS_WORKLOADS_INDEX_H_

#include <any>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "engine/actors/workloads/interval_set.h"
#include "model/object_key.h"
#include "model/value.h"

namespace reckon {

inline constexpr char kPods[] = "pods";
inline constexpr char kNodes[] = "nodes";
inline constexpr char kClaims[] = "persistentvolumeclaims";
inline constexpr char kVolumes[] = "persistentvolumes";
inline constexpr char kDeployments[] = "deployments.apps";
inline constexpr char kReplicaSets[] = "replicasets.apps";
inline constexpr char kStatefulSets[] = "statefulsets.apps";
inline constexpr char kDaemonSets[] = "daemonsets.apps";
inline constexpr char kRevisions[] = "controllerrevisions.apps";
inline constexpr char kJobs[] = "jobs.batch";
inline constexpr char kCronJobs[] = "cronjobs.batch";
inline constexpr char kNamespaces[] = "namespaces";
inline constexpr char kAccounts[] = "serviceaccounts";
inline constexpr char kConfigMaps[] = "configmaps";
inline constexpr char kSecrets[] = "secrets";
inline constexpr char kServices[] = "services";
inline constexpr char kEndpoints[] = "endpoints";
inline constexpr char kSlices[] = "endpointslices.discovery.k8s.io";
inline constexpr char kBudgets[] = "poddisruptionbudgets.policy";
inline constexpr char kQuotas[] = "resourcequotas";

// The message of a Pod that waits for storage, and not for room.
inline constexpr char kUnboundClaims[] =
    "the Pod has unbound PersistentVolumeClaims";
// In a Pod's affinity, the terms that must hold.
inline constexpr char kRequired[] =
    "requiredDuringSchedulingIgnoredDuringExecution";

// The account that a Secret holds a token for; empty if it is of another type.
absl::string_view AccountOfToken(const Value& secret);

// Holds a finished Pod until its Job's status has counted it.
inline constexpr char kJobTracking[] = "batch.kubernetes.io/job-tracking";

// The workload that the object names as its controller, if it names one.
std::optional<ObjectKey> ControllerKey(const Value& object);

// Splits "web-3" at its last dash, if a plain number follows that.
struct Numbered {
  absl::string_view prefix;
  int64_t number;
};
std::optional<Numbered> SplitNumber(absl::string_view name);

// What a model remembers of one workload's Pods between its steps.
struct PodMemo {
  Value basis;       // What `summary` assumes of the workload.
  std::any summary;  // The model's own.
  // These are by name.
  std::map<std::string, Value> counted;  // The Pods that `summary` holds.
  std::set<std::string> changed;         // Pods to count again.
  std::set<std::string> unselected;      // Pods to release.
  // A StatefulSet's claims, or the Nodes for a DaemonSet, that have changed.
  std::set<std::string> changed_others;
};

class Index {
 public:
  // In order of rank, which is 0 unless stated, and then of key.
  struct Item {
    friend auto operator<=>(const Item&, const Item&) = default;

    int64_t rank = 0;
    ObjectKey key;
  };
  using Items = std::set<Item>;

  // `before` is null for a new object, and `after` for one that is gone.
  void Observe(const ObjectKey& key, const Value& before, const Value& after);

  // Pods, ReplicaSets, ControllerRevisions, Jobs or EndpointSlices with this
  // controller.
  const Items& ControlledBy(const Value& owner,
                            absl::string_view resource) const;
  // Those with no controller: all that the owner selects, and maybe more.
  const Items& OrphansFor(const Value& owner, absl::string_view resource) const;
  // The workloads that select an object, and maybe more.
  Items AdoptersOf(const Value& orphan) const;
  // Pods that have kJobTracking, by the name of their Job, or "" if they have
  // none. The rank stands for the Job's UID.
  const Items& TrackedPods(absl::string_view ns, absl::string_view job) const;

  // The Pods that have all of these labels, and maybe more.
  const Items& PodsLabelled(absl::string_view ns, const Value& labels) const;
  // The Services and disruption budgets that select a Pod, and maybe more.
  Items SelectorsOf(const Value& pod) const;
  // Pending Pods that need this ConfigMap or Secret.
  const Items& PodsNeeding(const ObjectKey& input) const;
  const Items& PodsOn(absl::string_view node) const;
  // Pods on a Node that keep others away.
  const Items& PodsWithAntiAffinity() const;
  // Pods for which no Node was found.
  const Items& UnplacedPods() const;
  const Items& QuotasCounting(const ObjectKey& object) const;
  const Items& TokensOf(const ObjectKey& account) const;

  const Items& UnscheduledPods() const;
  const Items& UnscheduledPodsMounting(const ObjectKey& claim) const;
  const Items& StatefulSetsOf(const ObjectKey& claim) const;
  // By spec.volumeName, so "" gives the unbound.
  const Items& ClaimsNaming(absl::string_view volume) const;
  const Items& VolumesReservedFor(const ObjectKey& claim) const;
  // The rank is the capacity in bytes.
  const Items& FreeVolumes(absl::string_view storage_class) const;

  // The rank is the number of Pods.
  const Items& nodes() const { return nodes_; }
  // Whether there is a Node that the models did not make.
  bool HasOwnNodes() const;
  // The numbers in names such as "node-1".
  const IntervalSet& node_numbers() const { return node_numbers_; }

  // What the Pods that have not ended ask of a Node, "pods" included.
  const Value& RequestedOf(const std::string& node) const;
  // Whether the Node was seen to go. Pods may also name one that never was.
  bool IsLost(const std::string& node) const {
    return lost_nodes_.contains(node);
  }

  // Starts anew, with no summary, if `basis` is not what it was.
  PodMemo& MemoOf(const ObjectKey& key, const Value& owner, Value basis);

 private:
  const Items& Find(const std::string& list) const;
  void ObservePod(const ObjectKey& key, const Value& pod, int sign);
  void ObserveRequests(const Value& pod, int sign);
  void ObserveNode(const ObjectKey& key, bool exists);

  std::map<std::string, Items> lists_;
  std::map<ObjectKey, PodMemo> memos_;
  std::map<std::string, int64_t> pods_by_node_;
  std::map<std::string, Value> requested_by_node_;
  std::set<std::string> lost_nodes_;
  Items nodes_;
  IntervalSet node_numbers_;
};

// What a Pod asks of its Node, "pods" included.
Value RequestsOf(const Value& pod_spec);

// On the Nodes that the models make.
inline constexpr char kSimulatedLabel[] = "reckon/simulated";

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_WORKLOADS_INDEX_H_
