#include "engine/kinds/initial_objects.h"

#include "engine/kinds/addresses.h"
#include "model/json.h"

namespace reckon {
namespace {

constexpr char kNamespace[] = R"({
  "apiVersion": "v1", "kind": "Namespace",
  "spec": {"finalizers": ["kubernetes"]}, "status": {"phase": "Active"}})";

constexpr char kPriorityClasses[] = R"([
  {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass",
   "metadata": {"name": "system-node-critical", "generation": 1},
   "description": "Used for system critical pods that must not be moved from their current node.",
   "preemptionPolicy": "PreemptLowerPriority", "value": 2000001000},
  {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass",
   "metadata": {"name": "system-cluster-critical", "generation": 1},
   "description": "Used for system critical pods that must run in the cluster, but can be moved to another node if necessary.",
   "preemptionPolicy": "PreemptLowerPriority", "value": 2000000000}])";

constexpr char kServiceRange[] = R"({
  "apiVersion": "networking.k8s.io/v1", "kind": "ServiceCIDR",
  "metadata": {"name": "kubernetes"},
  "status": {"conditions": [
    {"type": "Ready", "status": "True", "reason": "", "lastTransitionTime": null,
     "message": "Kubernetes default Service CIDR is ready"}]}})";

constexpr char kService[] = R"({
  "apiVersion": "v1", "kind": "Service",
  "metadata": {"name": "kubernetes", "namespace": "default",
               "labels": {"component": "apiserver", "provider": "kubernetes"}},
  "spec": {"type": "ClusterIP", "sessionAffinity": "None",
           "internalTrafficPolicy": "Cluster", "ipFamilyPolicy": "SingleStack",
           "ports": [{"name": "https", "port": 443, "protocol": "TCP",
                      "targetPort": 6443}]},
  "status": {"loadBalancer": {}}})";

}  // namespace

std::vector<Value> InitialObjects(const Settings& settings) {
  std::vector<Value> objects;
  const Value ns = Json(kNamespace);
  for (const char* name :
       {"kube-system", "kube-public", "kube-node-lease", "default"}) {
    objects.push_back(
        ns.WithPath({"metadata", "name"}, name)
            .WithPath({"metadata", "labels", "kubernetes.io/metadata.name"},
                      name));
  }
  const Value classes = Json(kPriorityClasses);
  objects.insert(objects.end(), classes.items().begin(), classes.items().end());
  if (const std::optional<IpRange> range =
          IpRange::Parse(settings.service_cidr)) {
    objects.push_back(Json(kServiceRange)
                          .WithPath({"spec", "cidrs"},
                                    Value::Array({settings.service_cidr})));
    const Value address = range->At(1).ToString();
    objects.push_back(
        Json(kService)
            .WithPath({"spec", "clusterIP"}, address)
            .WithPath({"spec", "clusterIPs"}, Value::Array({address}))
            .WithPath({"spec", "ipFamilies"},
                      Value::Array({range->address.family()})));
  }
  return objects;
}

}  // namespace reckon
