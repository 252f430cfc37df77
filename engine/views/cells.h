// The cells of Tables. Each function shows one part of an object; those that
// take a whole object are named after its kind.

#ifndef RECKON_ENGINE_VIEWS_CELLS_H_
#define RECKON_ENGINE_VIEWS_CELLS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "model/value.h"

namespace reckon::cells {

// A string as it is, a number in digits, and "" for anything else.
std::string TextOf(const Value& value);
// One field of each item, as text.
std::vector<std::string> Pluck(const Value& list, absl::string_view field);
// "a,b,c + 2 more...".
std::string Abridged(std::vector<std::string> items, size_t shown,
                     absl::string_view separator = ",");

// cells.cc: values of any kind.
Value Text(const Value& value);
Value Verbatim(const Value& value);
Value Integer(const Value& value);
Value Boolean(const Value& value);
Value TrueOrFalse(const Value& value);
Value Count(const Value& list_or_map);
Value Joined(const Value& strings);
Value Names(const Value& list);
Value Labels(const Value& labels);
Value Selector(const Value& label_selector);
Value KindAndName(const Value& reference);
Value NamespaceAndName(const Value& reference);
Value Seconds(const Value& seconds);
Value Age(const Value& timestamp, absl::Time now);

// workload_cells.cc.
Value Images(const Value& containers);
Value PodReady(const Value& pod);
Value PodStatus(const Value& pod);
// The same, but a container that failed outweighs one that completed.
Value PodStatusWithFailures(const Value& pod);
Value PodRestarts(const Value& pod, absl::Time now);
Value PodReadinessGates(const Value& pod);
Value WorkloadReady(const Value& workload);
Value JobStatus(const Value& job);
Value JobCompletions(const Value& job);
Value JobDuration(const Value& job, absl::Time now);
Value RevisionController(const Value& revision);
Value AutoscalerTargets(const Value& autoscaler);
Value ResourceClaimState(const Value& claim);

// network_cells.cc.
Value ServiceExternalIp(const Value& service);
Value ServicePorts(const Value& ports);
Value SubsetAddresses(const Value& subsets);
Value SlicePorts(const Value& ports);
Value SliceAddresses(const Value& endpoints);
Value LoadBalancerAddresses(const Value& load_balancer);
Value IngressHosts(const Value& rules);
Value IngressPorts(const Value& tls);
Value IngressClassName(const Value& ingress_class);
Value IngressClassParameters(const Value& parameters);
Value AddressParent(const Value& reference);

// cluster_cells.cc.
Value ConfigMapSize(const Value& config_map);
Value QuotaRequests(const Value& status);
Value QuotaLimits(const Value& status);
Value NodeStatus(const Value& node);
Value NodeKernel(const Value& node);
Value NodeRoles(const Value& labels);
Value NodeInternalIp(const Value& addresses);
Value NodeExternalIp(const Value& addresses);
Value EventFirstSeen(const Value& event, absl::Time now);
Value EventLastSeen(const Value& event, absl::Time now);
Value EventObject(const Value& event);
Value EventSubobject(const Value& event);
Value EventSource(const Value& event);
Value EventMessage(const Value& event);
Value EventCount(const Value& event);
Value AccessModes(const Value& modes);
Value VolumePhase(const Value& volume_or_claim);
Value VolumeClass(const Value& volume_or_claim);
Value ClaimCapacity(const Value& claim);
Value ClaimAccessModes(const Value& claim);
Value StorageClassName(const Value& storage_class);
Value Audiences(const Value& token_requests);
Value Users(const Value& subjects);
Value Groups(const Value& subjects);
Value ServiceAccounts(const Value& subjects);
Value SigningRequestState(const Value& request);
Value PolicyParamKind(const Value& param_kind);
Value BindingParamRef(const Value& param_ref);
Value MigratedResource(const Value& resource);
Value MigrationState(const Value& migration);
Value ApiServiceAvailable(const Value& api_service);
Value FlowSchemaDangling(const Value& flow_schema);

}  // namespace reckon::cells

#endif  // RECKON_ENGINE_VIEWS_CELLS_H_
