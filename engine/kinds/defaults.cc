#include "engine/kinds/defaults.h"

#include <map>
#include <set>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "model/json.h"
#include "model/meta/image_reference.h"
#include "model/meta/quantity.h"

namespace reckon {
namespace {

// By type, the members that are set if absent. A null one is dropped instead:
// it belongs to a feature that 1.34 has off.
constexpr char kConstants[] = R"({
"admissionregistration.v1.MatchResources": {"matchPolicy": "Equivalent",
  "namespaceSelector": {}, "objectSelector": {}},
"admissionregistration.v1.MutatingWebhook": {"failurePolicy": "Fail",
  "matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {},
  "reinvocationPolicy": "Never", "timeoutSeconds": 10},
"admissionregistration.v1.NamedRuleWithOperations": {"scope": "*"},
"admissionregistration.v1.RuleWithOperations": {"scope": "*"},
"admissionregistration.v1.ServiceReference": {"port": 443},
"admissionregistration.v1.ValidatingAdmissionPolicySpec": {
  "failurePolicy": "Fail"},
"admissionregistration.v1.ValidatingWebhook": {"failurePolicy": "Fail",
  "matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {},
  "timeoutSeconds": 10},
"apps.v1.DaemonSetSpec": {"revisionHistoryLimit": 10},
"apps.v1.DeploymentSpec": {"progressDeadlineSeconds": 600, "replicas": 1,
  "revisionHistoryLimit": 10},
"apps.v1.DeploymentStatus": {"terminatingReplicas": null},
"apps.v1.ReplicaSetSpec": {"replicas": 1},
"apps.v1.ReplicaSetStatus": {"terminatingReplicas": null},
"apps.v1.RollingUpdateDaemonSet": {"maxSurge": 0, "maxUnavailable": 1},
"apps.v1.RollingUpdateDeployment": {"maxSurge": "25%", "maxUnavailable": "25%"},
"apps.v1.RollingUpdateStatefulSetStrategy": {"maxUnavailable": null},
"apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy": {
  "whenDeleted": "Retain", "whenScaled": "Retain"},
"apps.v1.StatefulSetSpec": {"persistentVolumeClaimRetentionPolicy": {},
  "podManagementPolicy": "OrderedReady", "replicas": 1,
  "revisionHistoryLimit": 10},
"autoscaling.v1.HorizontalPodAutoscalerSpec": {"minReplicas": 1},
"autoscaling.v2.HPAScalingRules": {"tolerance": null},
"autoscaling.v2.HorizontalPodAutoscalerSpec": {"minReplicas": 1, "metrics": [
  {"type": "Resource", "resource": {"name": "cpu",
   "target": {"type": "Utilization", "averageUtilization": 80}}}]},
"batch.v1.CronJobSpec": {"concurrencyPolicy": "Allow",
  "failedJobsHistoryLimit": 1, "successfulJobsHistoryLimit": 3,
  "suspend": false},
"coordination.v1.LeaseSpec": {"preferredHolder": null, "strategy": null},
"core.v1.AzureDiskVolumeSource": {"cachingMode": "ReadWrite", "fsType": "ext4",
  "kind": "Shared", "readOnly": false},
"core.v1.ConfigMapVolumeSource": {"defaultMode": 420},
"core.v1.Container": {"restartPolicyRules": null,
  "terminationMessagePath": "/dev/termination-log",
  "terminationMessagePolicy": "File"},
"core.v1.ContainerPort": {"protocol": "TCP"},
"core.v1.ContainerStatus": {"allocatedResourcesStatus": null},
"core.v1.DownwardAPIVolumeSource": {"defaultMode": 420},
"core.v1.EndpointPort": {"protocol": "TCP"},
"core.v1.EnvVarSource": {"fileKeyRef": null},
"core.v1.EphemeralContainer": {"restartPolicyRules": null,
  "terminationMessagePath": "/dev/termination-log",
  "terminationMessagePolicy": "File"},
"core.v1.GRPCAction": {"service": ""},
"core.v1.HTTPGetAction": {"path": "/", "scheme": "HTTP"},
"core.v1.HostPathVolumeSource": {"type": ""},
"core.v1.ISCSIPersistentVolumeSource": {"iscsiInterface": "default"},
"core.v1.ISCSIVolumeSource": {"iscsiInterface": "default"},
"core.v1.NamespaceStatus": {"phase": "Active"},
"core.v1.NodeSpec": {"configSource": null},
"core.v1.NodeStatus": {"config": null},
"core.v1.ObjectFieldSelector": {"apiVersion": "v1"},
"core.v1.PersistentVolumeClaimSpec": {"volumeMode": "Filesystem"},
"core.v1.PersistentVolumeClaimStatus": {"phase": "Pending"},
"core.v1.PersistentVolumeStatus": {"phase": "Pending"},
"core.v1.PodSpec": {"dnsPolicy": "ClusterFirst", "hostnameOverride": null,
  "restartPolicy": "Always", "schedulerName": "default-scheduler",
  "securityContext": {}, "terminationGracePeriodSeconds": 30},
"core.v1.PodStatus": {"extendedResourceClaimStatus": null},
"core.v1.Probe": {"failureThreshold": 3, "periodSeconds": 10,
  "successThreshold": 1, "timeoutSeconds": 1},
"core.v1.ProjectedVolumeSource": {"defaultMode": 420},
"core.v1.RBDPersistentVolumeSource": {"keyring": "/etc/ceph/keyring",
  "pool": "rbd", "user": "admin"},
"core.v1.RBDVolumeSource": {"keyring": "/etc/ceph/keyring", "pool": "rbd",
  "user": "admin"},
"core.v1.ReplicationControllerSpec": {"replicas": 1},
"core.v1.ScaleIOPersistentVolumeSource": {"fsType": "xfs",
  "storageMode": "ThinProvisioned"},
"core.v1.ScaleIOVolumeSource": {"fsType": "xfs",
  "storageMode": "ThinProvisioned"},
"core.v1.Secret": {"type": "Opaque"},
"core.v1.SecretVolumeSource": {"defaultMode": 420},
"core.v1.ServiceAccountTokenProjection": {"expirationSeconds": 3600},
"core.v1.ServicePort": {"protocol": "TCP"},
"core.v1.VolumeProjection": {"clusterTrustBundle": null,
  "podCertificate": null},
"discovery.v1.Endpoint": {"deprecatedTopology": null},
"discovery.v1.EndpointPort": {"name": "", "protocol": "TCP"},
"flowcontrol.v1.ExemptPriorityLevelConfiguration": {"lendablePercent": 0,
  "nominalConcurrencyShares": 0},
"flowcontrol.v1.LimitedPriorityLevelConfiguration": {"lendablePercent": 0,
  "nominalConcurrencyShares": 30},
"io.k8s.kube-aggregator.pkg.apis.apiregistration.v1.ServiceReference": {
  "port": 443},
"networking.v1.IngressClassParametersReference": {"scope": "Cluster"},
"networking.v1.NetworkPolicyPort": {"protocol": "TCP"},
"resource.v1.AllocatedDeviceStatus": {"shareID": null},
"resource.v1.AllocationResult": {"allocationTimestamp": null},
"resource.v1.Device": {"allNodes": null, "allowMultipleAllocations": null,
  "bindingConditions": null, "bindingFailureConditions": null,
  "bindsToNode": null, "consumesCounters": null, "nodeName": null,
  "nodeSelector": null, "taints": null},
"resource.v1.DeviceClassSpec": {"extendedResourceName": null},
"resource.v1.DeviceRequestAllocationResult": {"bindingConditions": null,
  "bindingFailureConditions": null, "consumedCapacity": null, "shareID": null},
"resource.v1.DeviceSubRequest": {"capacity": null},
"resource.v1.DeviceToleration": {"operator": "Equal"},
"resource.v1.ExactDeviceRequest": {"capacity": null},
"resource.v1.ResourceSliceSpec": {"perDeviceNodeSelection": null,
  "sharedCounters": null},
"scheduling.v1.PriorityClass": {"preemptionPolicy": "PreemptLowerPriority"},
"storage.v1.CSIDriverSpec": {"attachRequired": true,
  "fsGroupPolicy": "ReadWriteOnceWithFSType", "podInfoOnMount": false,
  "nodeAllocatableUpdatePeriodSeconds": null,
  "requiresRepublish": false, "seLinuxMount": false, "storageCapacity": false,
  "volumeLifecycleModes": ["Persistent"]},
"storage.v1.StorageClass": {"reclaimPolicy": "Delete",
  "volumeBindingMode": "Immediate"},
"storage.v1.VolumeError": {"errorCode": null}
})";

// For a field that is written even when it is "" or 0.
Value WithDefaultForZero(const Value& object, absl::string_view key,
                         Value value) {
  const Value& held = object[key];
  return held.empty() && held.as_int() == 0 ? object.With(key, std::move(value))
                                            : object;
}

Value DefaultContainer(const Value& container) {
  if (container.Has("imagePullPolicy")) return container;
  const bool is_latest = ImageTagOf(container["image"].as_string()) == "latest";
  return container.With("imagePullPolicy",
                        is_latest ? "Always" : "IfNotPresent");
}

Value WithoutNamed(const Value& object, absl::string_view list,
                   const std::set<absl::string_view>& names) {
  if (names.empty()) return object;
  std::vector<Value> kept;
  for (const Value& item : object[list].items()) {
    if (!names.contains(item["name"].as_string())) kept.push_back(item);
  }
  return WithUnlessEmpty(object, list, Value::Array(std::move(kept)));
}

// Image volumes, stop signals and restart policies other than a sidecar's are
// off.
Value WithoutGatedParts(const Value& sent) {
  std::set<absl::string_view> images;
  for (const Value& volume : sent["volumes"].items()) {
    if (volume.Has("image")) images.insert(volume["name"].as_string());
  }
  Value spec = WithoutNamed(sent, "volumes", images);
  for (absl::string_view list :
       {"initContainers", "containers", "ephemeralContainers"}) {
    spec = WithEachItem(spec, list, [&](Value container) {
      if (const Value& hooks = container["lifecycle"];
          hooks.Has("stopSignal")) {
        container = WithUnlessEmpty(container, "lifecycle",
                                    hooks.Without("stopSignal"));
      }
      if (list != "initContainers" ||
          container["restartPolicy"].as_string() != "Always") {
        container = container.Without("restartPolicy");
      }
      return WithoutNamed(container, "volumeMounts", images);
    });
  }
  return spec;
}

Value DefaultPodSpec(const Value& sent) {
  const Value spec = WithoutGatedParts(sent);
  const Value& account = spec.Has("serviceAccountName")
                             ? spec["serviceAccountName"]
                             : spec["serviceAccount"];
  if (account.is_null()) return spec;
  return spec.With("serviceAccountName", account)
      .With("serviceAccount", account);
}

Value DefaultVolume(const Value& volume) {
  return volume.size() == 1 ? volume.With("emptyDir", Value::Object()) : volume;
}

Value DefaultServicePort(const Value& port) {
  return WithDefaultForZero(port, "targetPort", port["port"]);
}

Value DefaultRollingStrategy(const Value& sent) {
  const Value strategy = WithDefault(sent, "type", "RollingUpdate");
  if (strategy["type"].as_string() != "RollingUpdate") return strategy;
  return WithDefault(strategy, "rollingUpdate", Value::Object());
}

Value DefaultStatefulSetStrategy(const Value& sent) {
  const Value strategy = sent.Has("type") ? sent : DefaultRollingStrategy(sent);
  if (strategy["type"].as_string() != "RollingUpdate" ||
      !strategy.Has("rollingUpdate")) {
    return strategy;
  }
  return strategy.With("rollingUpdate",
                       WithDefault(strategy["rollingUpdate"], "partition", 0));
}

Value DefaultClaim(const Value& claim) {
  return claim.With("apiVersion", "v1").With("kind", "PersistentVolumeClaim");
}

Value DefaultLimitRangeItem(const Value& item) {
  if (item["type"].as_string() != "Container") return item;
  const Value limits = WithDefaultMembers(item["default"], item["max"]);
  const Value requests = WithDefaultMembers(
      WithDefaultMembers(item["defaultRequest"], limits), item["min"]);
  return WithUnlessEmpty(WithUnlessEmpty(item, "default", limits),
                         "defaultRequest", requests);
}

Value DefaultNodeStatus(const Value& status) {
  return status.Has("capacity")
             ? WithDefault(status, "allocatable", status["capacity"])
             : status;
}

Value DefaultNetworkPolicySpec(const Value& spec) {
  return WithDefault(spec, "policyTypes",
                     spec["egress"].empty()
                         ? Value::Array({"Ingress"})
                         : Value::Array({"Ingress", "Egress"}));
}

Value DefaultRoleRef(const Value& role) {
  return WithDefaultForZero(role, "apiGroup", "rbac.authorization.k8s.io");
}

Value DefaultSubject(const Value& subject) {
  const absl::string_view kind = subject["kind"].as_string();
  return kind == "User" || kind == "Group" ? DefaultRoleRef(subject) : subject;
}

Value DefaultScalingBehavior(const Value& behavior) {
  static const Value* const rules = new Value(Json(R"({
    "scaleUp": {"selectPolicy": "Max", "stabilizationWindowSeconds": 0,
      "policies": [{"type": "Pods", "value": 4, "periodSeconds": 15},
                   {"type": "Percent", "value": 100, "periodSeconds": 15}]},
    "scaleDown": {"selectPolicy": "Max",
      "policies": [{"type": "Percent", "value": 100, "periodSeconds": 15}]}})"));
  Value result = behavior;
  for (const Member& rule : rules->members()) {
    result = result.With(rule.key(),
                         WithDefaultMembers(result[rule.key()], rule.value));
  }
  return result;
}

Value DefaultFlowSchemaSpec(const Value& spec) {
  return WithDefaultForZero(spec, "matchingPrecedence", 1000);
}

Value DefaultQueuing(const Value& queuing) {
  return WithDefaultForZero(
      WithDefaultForZero(WithDefaultForZero(queuing, "handSize", 8), "queues",
                         64),
      "queueLengthLimit", 50);
}

Value DefaultDeviceRequest(const Value& sent) {
  const Value request = WithDefault(sent, "allocationMode", "ExactCount");
  return request["allocationMode"].as_string() == "ExactCount"
             ? WithDefault(request, "count", 1)
             : request;
}

// Request policies are off. A table of types does not reach a map's values.
Value DefaultDevice(const Value& sent) {
  Value device = sent;
  for (const Member& entry : sent["capacity"].members())
    device = device.WithoutPath({"capacity", entry.key(), "requestPolicy"});
  return device;
}

struct TypeDefaults {
  Value (*compute)(const Value&) = nullptr;
  Value constants;
};

using DefaultsTable = std::map<absl::string_view, TypeDefaults>;

const DefaultsTable* MakeTable() {
  static const Value* const constants = new Value(Json(kConstants));
  constexpr std::pair<absl::string_view, Value (*)(const Value&)> kComputed[] =
      {
          {"apps.v1.DaemonSetUpdateStrategy", DefaultRollingStrategy},
          {"apps.v1.DeploymentStrategy", DefaultRollingStrategy},
          {"apps.v1.StatefulSetUpdateStrategy", DefaultStatefulSetStrategy},
          {"autoscaling.v2.HorizontalPodAutoscalerBehavior",
           DefaultScalingBehavior},
          {"core.v1.Container", DefaultContainer},
          {"core.v1.EphemeralContainer", DefaultContainer},
          {"core.v1.LimitRangeItem", DefaultLimitRangeItem},
          {"core.v1.NodeStatus", DefaultNodeStatus},
          {"core.v1.PersistentVolumeClaim", DefaultClaim},
          {"core.v1.PodSpec", DefaultPodSpec},
          {"core.v1.ServicePort", DefaultServicePort},
          {"core.v1.Volume", DefaultVolume},
          {"flowcontrol.v1.FlowSchemaSpec", DefaultFlowSchemaSpec},
          {"flowcontrol.v1.QueuingConfiguration", DefaultQueuing},
          {"networking.v1.NetworkPolicySpec", DefaultNetworkPolicySpec},
          {"rbac.v1.RoleRef", DefaultRoleRef},
          {"rbac.v1.Subject", DefaultSubject},
          {"resource.v1.Device", DefaultDevice},
          {"resource.v1.DeviceSubRequest", DefaultDeviceRequest},
          {"resource.v1.ExactDeviceRequest", DefaultDeviceRequest},
      };
  auto* table = new DefaultsTable;
  for (const Member& type : constants->members()) {
    (*table)[type.key()].constants = type.value;
  }
  for (const auto& [type, compute] : kComputed)
    (*table)[type].compute = compute;
  return table;
}

Value WithOwnDefaults(const Value& sent, const Schema& schema) {
  static const DefaultsTable* const table = MakeTable();
  const auto found = table->find(absl::StripPrefix(schema.name, "io.k8s.api."));
  if (found == table->end()) return sent;
  const auto& [compute, constants] = found->second;
  Value object = compute == nullptr ? sent : compute(sent);
  for (const Member& member : constants.members()) {
    object = member.value.is_null()
                 ? object.Without(member.key())
                 : WithDefault(object, member.key(), member.value);
  }
  return object;
}

// A list of resources is exact to a thousandth.
Value RoundedToMilli(const Value& sent) {
  Value resources = sent;
  for (const Member& entry : sent.members()) {
    const Quantity amount = Quantity::Of(entry.value);
    if (const Quantity rounded = amount.RoundedUp(-3); rounded != amount) {
      resources = resources.With(entry.key(), rounded.ToString());
    }
  }
  return resources;
}

Value EditedItems(const Value& list,
                  absl::FunctionRef<Value(const Value&)> edit) {
  std::vector<Value> items;
  items.reserve(list.size());
  bool same = true;
  for (const Value& item : list.items()) {
    same &= items.emplace_back(edit(item)).SameAs(item);
  }
  return same ? list : Value::Array(std::move(items));
}

}  // namespace

Value WithDefaults(const Value& value, const Schema& schema,
                   const Value& canonical) {
  if (value.SameAs(canonical)) return value;
  if (value.is_array() && schema.items != nullptr) {
    size_t index = 0;
    return EditedItems(value, [&](const Value& item) {
      return WithDefaults(item, *schema.items, canonical.item(index++));
    });
  }
  if (!value.is_object()) return value;
  if (schema.additional != nullptr) {
    return absl::EndsWith(schema.additional->name, ".Quantity")
               ? RoundedToMilli(value)
               : value;
  }
  const Value own = WithOwnDefaults(value, schema);
  Value object = own;
  for (const Member& member : own.members()) {
    const Value& child = member.value;
    if (!(child.is_object() || child.is_array()) ||
        member.key() == "metadata") {
      continue;
    }
    if (const Schema* type = schema.MemberSchema(member.key())) {
      object = object.With(member.key(),
                           WithDefaults(child, *type, canonical[member.key()]));
    }
  }
  return object;
}

Value WithDefault(const Value& object, absl::string_view key, Value value) {
  return object[key].is_null() ? object.With(key, std::move(value)) : object;
}

Value WithDefaultMembers(const Value& object, const Value& defaults) {
  std::vector<Member> members(object.members().begin(), object.members().end());
  for (const Member& member : defaults.members()) {
    if (object[member.key()].is_null()) members.push_back(member);
  }
  return members.size() == object.size() ? object
                                         : Value::Object(std::move(members));
}

Value WithUnlessEmpty(const Value& object, absl::string_view key, Value value) {
  return value.empty() && !value.is_number() && !value.is_bool()
             ? object.Without(key)
             : object.With(key, std::move(value));
}

Value WithEachItem(const Value& object, absl::string_view key,
                   absl::FunctionRef<Value(const Value&)> edit) {
  const Value& list = object[key];
  return list.is_array() ? object.With(key, EditedItems(list, edit)) : object;
}

}  // namespace reckon
