#include "engine/kinds/defaults.h"

#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "model/builtin/table.h"
#include "model/json.h"
#include "model/meta/image_reference.h"
#include "model/meta/quantity.h"

namespace reckon {
namespace {

// By type, the members that are set if absent. A null one is no longer stored.
// A type that names no version stands for all.
constexpr char kConstants[] = R"({
"admissionregistration.MatchResources": {"matchPolicy": "Equivalent",
  "namespaceSelector": {}, "objectSelector": {}},
"admissionregistration.MutatingAdmissionPolicySpec": {"failurePolicy": "Fail"},
"admissionregistration.MutatingWebhook": {"failurePolicy": "Fail",
  "matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {},
  "reinvocationPolicy": "Never", "timeoutSeconds": 10},
"admissionregistration.NamedRuleWithOperations": {"scope": "*"},
"admissionregistration.RuleWithOperations": {"scope": "*"},
"admissionregistration.ServiceReference": {"port": 443},
"admissionregistration.ValidatingAdmissionPolicySpec": {"failurePolicy": "Fail"},
"admissionregistration.ValidatingWebhook": {"failurePolicy": "Fail",
  "matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {},
  "timeoutSeconds": 10},
"apps.DaemonSetSpec": {"revisionHistoryLimit": 10},
"apps.DeploymentSpec": {"progressDeadlineSeconds": 600, "replicas": 1,
  "revisionHistoryLimit": 10},
"apps.ReplicaSetSpec": {"replicas": 1},
"apps.RollingUpdateDaemonSet": {"maxSurge": 0, "maxUnavailable": 1},
"apps.RollingUpdateDeployment": {"maxSurge": "25%", "maxUnavailable": "25%"},
"apps.StatefulSetPersistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain",
  "whenScaled": "Retain"},
"apps.StatefulSetSpec": {"persistentVolumeClaimRetentionPolicy": {},
  "podManagementPolicy": "OrderedReady", "replicas": 1,
  "revisionHistoryLimit": 10},
"autoscaling.v1.HorizontalPodAutoscalerSpec": {"minReplicas": 1},
"autoscaling.v2.HorizontalPodAutoscalerSpec": {"minReplicas": 1,
  "metrics": [{"type": "Resource", "resource": {"name": "cpu",
  "target": {"type": "Utilization", "averageUtilization": 80}}}]},
"batch.CronJobSpec": {"concurrencyPolicy": "Allow",
  "failedJobsHistoryLimit": 1, "successfulJobsHistoryLimit": 3,
  "suspend": false},
"certificates.PodCertificateRequestSpec": {"maxExpirationSeconds": 86400},
"core.AzureDiskVolumeSource": {"cachingMode": "ReadWrite", "fsType": "ext4",
  "kind": "Shared", "readOnly": false},
"core.ConfigMapVolumeSource": {"defaultMode": 420},
"core.Container": {"terminationMessagePath": "/dev/termination-log",
  "terminationMessagePolicy": "File"},
"core.ContainerPort": {"protocol": "TCP"},
"core.DownwardAPIVolumeSource": {"defaultMode": 420},
"core.EndpointPort": {"protocol": "TCP"},
"core.EphemeralContainer": {"terminationMessagePath": "/dev/termination-log",
  "terminationMessagePolicy": "File"},
"core.GRPCAction": {"service": ""},
"core.HTTPGetAction": {"path": "/", "scheme": "HTTP"},
"core.HostPathVolumeSource": {"type": ""},
"core.ISCSIPersistentVolumeSource": {"iscsiInterface": "default"},
"core.ISCSIVolumeSource": {"iscsiInterface": "default"},
"core.NamespaceStatus": {"phase": "Active"},
"core.NodeSpec": {"configSource": null},
"core.NodeStatus": {"config": null},
"core.ObjectFieldSelector": {"apiVersion": "v1"},
"core.PersistentVolumeClaimSpec": {"volumeMode": "Filesystem"},
"core.PersistentVolumeClaimStatus": {"phase": "Pending"},
"core.PersistentVolumeStatus": {"phase": "Pending"},
"core.PodSpec": {"dnsPolicy": "ClusterFirst", "restartPolicy": "Always",
  "schedulerName": "default-scheduler", "securityContext": {},
  "terminationGracePeriodSeconds": 30},
"core.Probe": {"failureThreshold": 3, "periodSeconds": 10,
  "successThreshold": 1, "timeoutSeconds": 1},
"core.ProjectedVolumeSource": {"defaultMode": 420},
"core.RBDPersistentVolumeSource": {"keyring": "/etc/ceph/keyring",
  "pool": "rbd", "user": "admin"},
"core.RBDVolumeSource": {"keyring": "/etc/ceph/keyring", "pool": "rbd",
  "user": "admin"},
"core.ReplicationControllerSpec": {"replicas": 1},
"core.ScaleIOPersistentVolumeSource": {"fsType": "xfs",
  "storageMode": "ThinProvisioned"},
"core.ScaleIOVolumeSource": {"fsType": "xfs", "storageMode": "ThinProvisioned"},
"core.Secret": {"type": "Opaque"},
"core.SecretVolumeSource": {"defaultMode": 420},
"core.ServiceAccountTokenProjection": {"expirationSeconds": 3600},
"core.ServicePort": {"protocol": "TCP"},
"discovery.Endpoint": {"deprecatedTopology": null},
"discovery.EndpointPort": {"name": "", "protocol": "TCP"},
"flowcontrol.ExemptPriorityLevelConfiguration": {"lendablePercent": 0,
  "nominalConcurrencyShares": 0},
"flowcontrol.LimitedPriorityLevelConfiguration": {"lendablePercent": 0,
  "nominalConcurrencyShares": 30},
"apiregistration.ServiceReference": {"port": 443},
"networking.IngressClassParametersReference": {"scope": "Cluster"},
"networking.NetworkPolicyPort": {"protocol": "TCP"},
"resource.DeviceToleration": {"operator": "Equal"},
"scheduling.PriorityClass": {"preemptionPolicy": "PreemptLowerPriority"},
"storage.CSIDriverSpec": {"attachRequired": true,
  "fsGroupPolicy": "ReadWriteOnceWithFSType", "podInfoOnMount": false,
  "preventPodSchedulingIfMissing": false, "requiresRepublish": false, "seLinuxMount": false, "storageCapacity": false,
  "volumeLifecycleModes": ["Persistent"]},
"storage.StorageClass": {"reclaimPolicy": "Delete",
  "volumeBindingMode": "Immediate"}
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

// What gates keep out besides whole fields: image volumes, and restart policies
// other than a sidecar's.
Value WithoutGatedParts(const Value& sent, Release release) {
  std::set<absl::string_view> images;
  for (const Value& volume : sent["volumes"].items()) {
    if (volume.Has("image") && !release.Has("ImageVolume"))
      images.insert(volume["name"].as_string());
  }
  const bool has_rules = release.Has("ContainerRestartRules");
  Value spec = WithoutNamed(sent, "volumes", images);
  for (absl::string_view list :
       {"initContainers", "containers", "ephemeralContainers"}) {
    spec = WithEachItem(spec, list, [&](Value container) {
      if (const Value& hooks = container["lifecycle"];
          hooks.Has("stopSignal") && !release.Has("ContainerStopSignals")) {
        container = WithUnlessEmpty(container, "lifecycle",
                                    hooks.Without("stopSignal"));
      }
      if (!has_rules && (list != "initContainers" ||
                         container["restartPolicy"].as_string() != "Always")) {
        container = container.Without("restartPolicy");
      }
      return WithoutNamed(container, "volumeMounts", images);
    });
  }
  return spec;
}

Value DefaultPodSpec(const Value& spec) {
  const Value& account = spec.Has("serviceAccountName")
                             ? spec["serviceAccountName"]
                             : spec["serviceAccount"];
  if (account.is_null()) return spec;
  return spec.With("serviceAccountName", account)
      .With("serviceAccount", account);
}

Value DefaultImageVolume(const Value& source, Release release) {
  if (!release.Has("ImageVolume")) return source;
  return WithDefault(source, "pullPolicy",
                     ImageTagOf(source["reference"].as_string()) == "latest"
                         ? "Always"
                         : "IfNotPresent");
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

Value DefaultStatefulSetStrategy(const Value& sent, Release release) {
  const Value strategy = sent.Has("type") ? sent : DefaultRollingStrategy(sent);
  if (strategy["type"].as_string() != "RollingUpdate" ||
      !strategy.Has("rollingUpdate")) {
    return strategy;
  }
  const Value rolling = WithDefault(strategy["rollingUpdate"], "partition", 0);
  return strategy.With("rollingUpdate",
                       release.Has("MaxUnavailableStatefulSet")
                           ? WithDefault(rolling, "maxUnavailable", 1)
                           : rolling);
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

// Each type that the schema holds, itself included.
void CollectTypes(const Schema* schema, std::set<absl::string_view>& names) {
  if (schema == nullptr ||
      (!schema->name.empty() && !names.insert(schema->name).second))
    return;
  for (const Schema::Field& field : schema->fields)
    CollectTypes(field.schema, names);
  CollectTypes(schema->items, names);
  CollectTypes(schema->additional, names);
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

Defaults::Defaults(Release release) : release_(release) {
  std::map<std::string, OfType> listed = {
      {"apps.DaemonSetUpdateStrategy", {DefaultRollingStrategy}},
      {"apps.DeploymentStrategy", {DefaultRollingStrategy}},
      {"apps.StatefulSetUpdateStrategy",
       {.compute_by_release = DefaultStatefulSetStrategy}},
      {"autoscaling.HorizontalPodAutoscalerBehavior", {DefaultScalingBehavior}},
      {"core.Container", {DefaultContainer}},
      {"core.EphemeralContainer", {DefaultContainer}},
      {"core.ImageVolumeSource", {.compute_by_release = DefaultImageVolume}},
      {"core.LimitRangeItem", {DefaultLimitRangeItem}},
      {"core.NodeStatus", {DefaultNodeStatus}},
      {"core.PersistentVolumeClaim", {DefaultClaim}},
      {"core.PodSpec", {.compute = DefaultPodSpec, .drop = WithoutGatedParts}},
      {"core.ServicePort", {DefaultServicePort}},
      {"core.Volume", {DefaultVolume}},
      {"flowcontrol.FlowSchemaSpec", {DefaultFlowSchemaSpec}},
      {"flowcontrol.QueuingConfiguration", {DefaultQueuing}},
      {"networking.NetworkPolicySpec", {DefaultNetworkPolicySpec}},
      {"rbac.RoleRef", {DefaultRoleRef}},
      {"rbac.Subject", {DefaultSubject}},
      {"resource.DeviceSubRequest", {DefaultDeviceRequest}},
      {"resource.ExactDeviceRequest", {DefaultDeviceRequest}},
  };
  const Value constants = Json(kConstants);
  for (const Member& type : constants.members())
    listed[type.name.copy_string()].constants = type.value;
  // Before 1.35 these were stored though their gates were off.
  std::vector<std::string> dropped = release.dropped_fields();
  if (!release.Since(35)) {
    std::erase_if(dropped, [](const std::string& field) {
      return absl::EndsWith(field, ".tolerations") ||
             absl::EndsWith(field, ".distinctAttribute");
    });
  }
  for (const std::string& field : dropped) {
    const size_t dot = field.rfind('.');
    OfType& type = listed[field.substr(0, dot)];
    type.constants = type.constants.Without(
        type.disabled.emplace_back(field.substr(dot + 1)));
  }
  std::set<absl::string_view> names;
  for (const Resource& resource : BuiltinResources(release))
    CollectTypes(resource.schema, names);
  for (const absl::string_view name : names) {
    // It ends in the group, the version and the type.
    const std::vector<absl::string_view> parts = absl::StrSplit(name, '.');
    const auto group = parts.end() - 3;
    auto found = listed.find(absl::StrJoin(group, parts.end(), "."));
    if (found == listed.end())
      found = listed.find(absl::StrCat(*group, ".", parts.back()));
    if (found == listed.end()) continue;
    OfType& type = types_[name] = found->second;
    for (const Member& member : found->second.constants.members()) {
      if (FindBuiltinType(name, release)->FindField(member.key()) == nullptr)
        type.constants = type.constants.Without(member.key());
    }
  }
}

const Defaults& Defaults::Of(Release release) {
  static auto& mutex = *new std::mutex;
  static auto& known = *new absl::flat_hash_map<Release, const Defaults*>;
  const std::lock_guard lock(mutex);
  const Defaults*& defaults = known[release];
  if (defaults == nullptr) defaults = new Defaults(release);
  return *defaults;
}

Value Defaults::EditOwn(Edit edit, const Value& sent,
                        const Schema& schema) const {
  const auto found = types_.find(schema.name);
  if (found == types_.end()) return sent;
  const OfType& type = found->second;
  if (edit == Edit::kDrop) {
    Value kept = type.drop == nullptr ? sent : type.drop(sent, release_);
    for (const std::string& field : type.disabled) kept = kept.Without(field);
    return kept;
  }
  Value object = type.compute != nullptr ? type.compute(sent)
                 : type.compute_by_release != nullptr
                     ? type.compute_by_release(sent, release_)
                     : sent;
  for (const Member& member : type.constants.members()) {
    object = member.value.is_null()
                 ? object.Without(member.key())
                 : WithDefault(object, member.key(), member.value);
  }
  return object;
}

Value Defaults::Walk(Edit edit, const Value& value, const Schema& schema,
                     const Value& canonical) const {
  if (value.SameAs(canonical)) return value;
  if (value.is_array() && schema.items != nullptr) {
    size_t index = 0;
    return EditedItems(value, [&](const Value& item) {
      return Walk(edit, item, *schema.items, canonical.item(index++));
    });
  }
  if (!value.is_object()) return value;
  if (schema.additional != nullptr) {
    if (absl::EndsWith(schema.additional->name, ".Quantity"))
      return edit == Edit::kDrop ? value : RoundedToMilli(value);
    if (!types_.contains(schema.additional->name)) return value;
  }
  const Value own = EditOwn(edit, value, schema);
  Value object = own;
  for (const Member& member : own.members()) {
    const Value& child = member.value;
    if (!(child.is_object() || child.is_array()) ||
        member.key() == "metadata") {
      continue;
    }
    if (const Schema* type = schema.MemberSchema(member.key())) {
      object = object.With(member.key(),
                           Walk(edit, child, *type, canonical[member.key()]));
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
