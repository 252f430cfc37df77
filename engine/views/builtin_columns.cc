#include "engine/views/builtin_columns.h"

#include <utility>

#include "engine/views/cells.h"

namespace reckon {
namespace cells {
namespace {

// Spells a BuiltinColumn as one expression.
struct Column : BuiltinColumn {
  constexpr Column(const char* heading, const char* part,
                   Value (*shown)(const Value&) = Text)
      : BuiltinColumn{.name = heading, .path = part, .show = shown} {}
  constexpr Column(const char* heading, const char* part,
                   Value (*shown)(const Value&, absl::Time))
      : BuiltinColumn{.name = heading, .path = part, .show_at = shown} {}

  // Clang needs it defined before its callers.
  template <typename Field>
  constexpr Column Set(Field BuiltinColumn::* field, Field value) const {
    Column column = *this;
    column.*field = value;
    return column;
  }

  constexpr Column Or(const char* text) const {
    return Set(&Column::otherwise, text);
  }
  constexpr Column Typed(absl::string_view as) const {
    return Set(&Column::type, as);
  }
  constexpr Column Naming() const {
    return Set(&Column::format, absl::string_view("name"));
  }
  // Shown only by `-o wide`.
  constexpr Column Wide() const { return Set(&Column::priority, 1); }
  constexpr Column Since(int minor) const { return Set(&Column::since, minor); }
  constexpr Column Until(int minor) const { return Set(&Column::until, minor); }
};

constexpr Column IntegerColumn(const char* name, const char* path) {
  return Column(name, path, Integer).Typed("integer");
}

constexpr Column BooleanColumn(const char* name, const char* path) {
  return Column(name, path, Boolean).Typed("boolean");
}

constexpr Column kName = Column("Name", ".metadata.name").Naming();
constexpr Column kAge = Column("Age", ".metadata.creationTimestamp", Age);
constexpr Column kDesired = IntegerColumn("Desired", ".spec.replicas");
constexpr Column kCurrent = IntegerColumn("Current", ".status.replicas");
constexpr Column kReady = IntegerColumn("Ready", ".status.readyReplicas");
constexpr Column kContainers =
    Column("Containers", ".spec.template.spec.containers", Names).Wide();
constexpr Column kImages =
    Column("Images", ".spec.template.spec.containers", Images).Wide();
constexpr Column kSelector =
    Column("Selector", ".spec.selector", Selector).Wide();
constexpr Column kLabelsSelected =
    Column("Selector", ".spec.selector", Labels).Wide();
constexpr Column kAttributesClass =
    Column("VolumeAttributesClass", ".spec.volumeAttributesClassName")
        .Or("<unset>");
constexpr Column kVolumeMode =
    Column("VolumeMode", ".spec.volumeMode").Or("<unset>").Wide();

constexpr BuiltinColumn kDefault[] = {
    kName, Column("Created At", ".metadata.creationTimestamp").Typed("date")};

// Where a column's type is not that of its cells, the real server's is not.
constexpr BuiltinColumn kApiService[] = {
    kName,
    Column("Service", ".spec.service", NamespaceAndName).Or("Local"),
    Column("Available", "", ApiServiceAvailable).Or("Unknown"),
    kAge,
};
constexpr BuiltinColumn kCertificateSigningRequest[] = {
    kName,
    kAge,
    Column("SignerName", ".spec.signerName").Or("<none>"),
    Column("Requestor", ".spec.username"),
    Column("RequestedDuration", ".spec.expirationSeconds", Seconds)
        .Or("<none>"),
    Column("Condition", "", SigningRequestState),
};
constexpr BuiltinColumn kRoleBinding[] = {
    kName,
    Column("Role", ".roleRef", KindAndName),
    kAge,
    Column("Users", ".subjects", Users).Wide(),
    Column("Groups", ".subjects", Groups).Wide(),
    Column("ServiceAccounts", ".subjects", ServiceAccounts).Wide(),
};
constexpr BuiltinColumn kConfigMap[] = {
    kName, Column("Data", "", ConfigMapSize), kAge};
constexpr BuiltinColumn kControllerRevision[] = {
    kName,
    Column("Controller", "", RevisionController),
    Column("Revision", ".revision", Integer),
    kAge,
};
constexpr BuiltinColumn kCronJob[] = {
    kName,
    Column("Schedule", ".spec.schedule"),
    Column("Timezone", ".spec.timeZone").Or("<none>"),
    Column("Suspend", ".spec.suspend", TrueOrFalse).Typed("boolean"),
    Column("Active", ".status.active", Count).Typed("integer"),
    Column("Last Schedule", ".status.lastScheduleTime", Age).Or("<none>"),
    kAge,
    Column("Containers", ".spec.jobTemplate.spec.template.spec.containers",
           Names)
        .Wide(),
    Column("Images", ".spec.jobTemplate.spec.template.spec.containers", Images)
        .Wide(),
    Column("Selector", ".spec.jobTemplate.spec.selector", Selector).Wide(),
};
constexpr BuiltinColumn kCsiDriver[] = {
    kName,
    BooleanColumn("AttachRequired", ".spec.attachRequired"),
    BooleanColumn("PodInfoOnMount", ".spec.podInfoOnMount"),
    BooleanColumn("StorageCapacity", ".spec.storageCapacity"),
    Column("TokenRequests", ".spec.tokenRequests", Audiences),
    BooleanColumn("RequiresRepublish", ".spec.requiresRepublish"),
    Column("Modes", ".spec.volumeLifecycleModes", Joined).Or("<none>"),
    kAge,
};
constexpr BuiltinColumn kCsiNode[] = {
    kName, Column("Drivers", ".spec.drivers", Count).Typed("integer"), kAge};
constexpr BuiltinColumn kDaemonSet[] = {
    kName,
    IntegerColumn("Desired", ".status.desiredNumberScheduled"),
    IntegerColumn("Current", ".status.currentNumberScheduled"),
    IntegerColumn("Ready", ".status.numberReady"),
    IntegerColumn("Up-to-date", ".status.updatedNumberScheduled"),
    IntegerColumn("Available", ".status.numberAvailable"),
    Column("Node Selector", ".spec.template.spec.nodeSelector", Labels),
    kAge,
    kContainers,
    kImages,
    kSelector,
};
constexpr BuiltinColumn kDeployment[] = {
    kName,
    Column("Ready", "", WorkloadReady),
    Column("Up-to-date", ".status.updatedReplicas", Integer),
    Column("Available", ".status.availableReplicas", Integer),
    kAge,
    kContainers,
    kImages,
    kSelector,
};
constexpr BuiltinColumn kNameAndAge[] = {kName, kAge};
constexpr BuiltinColumn kEndpoints[] = {
    kName, Column("Endpoints", ".subsets", SubsetAddresses), kAge};
constexpr BuiltinColumn kEndpointSlice[] = {
    kName,
    Column("AddressType", ".addressType"),
    Column("Ports", ".ports", SlicePorts).Or("<unset>"),
    Column("Endpoints", ".endpoints", SliceAddresses).Or("<unset>"),
    kAge,
};
constexpr BuiltinColumn kEvent[] = {
    Column("Last Seen", "", EventLastSeen),
    Column("Type", ".type"),
    Column("Reason", ".reason"),
    Column("Object", "", EventObject),
    Column("Subobject", "", EventSubobject).Wide(),
    Column("Source", "", EventSource).Wide(),
    Column("Message", "", EventMessage),
    Column("First Seen", "", EventFirstSeen).Wide(),
    Column("Count", "", EventCount).Wide(),
    kName.Wide(),
};
constexpr BuiltinColumn kFlowSchema[] = {
    kName,
    Column("PriorityLevel", ".spec.priorityLevelConfiguration.name"),
    Column("MatchingPrecedence", ".spec.matchingPrecedence", Integer),
    Column("DistinguisherMethod", ".spec.distinguisherMethod.type")
        .Or("<none>"),
    kAge,
    Column("MissingPL", "", FlowSchemaDangling).Or("?"),
};
constexpr BuiltinColumn kHorizontalPodAutoscaler[] = {
    kName,
    Column("Reference", ".spec.scaleTargetRef", KindAndName),
    Column("Targets", "", AutoscalerTargets),
    Column("MinPods", ".spec.minReplicas").Or("<unset>"),
    Column("MaxPods", ".spec.maxReplicas", Integer),
    Column("Replicas", ".status.currentReplicas", Integer),
    kAge,
};
constexpr BuiltinColumn kIngress[] = {
    kName,
    Column("Class", ".spec.ingressClassName").Or("<none>"),
    Column("Hosts", ".spec.rules", IngressHosts).Or("*"),
    Column("Address", ".status.loadBalancer", LoadBalancerAddresses),
    Column("Ports", ".spec.tls", IngressPorts),
    kAge,
};
constexpr BuiltinColumn kIngressClass[] = {
    Column("Name", "", IngressClassName).Naming(),
    Column("Controller", ".spec.controller"),
    Column("Parameters", ".spec.parameters", IngressClassParameters),
    kAge,
};
constexpr BuiltinColumn kIpAddress[] = {
    kName, Column("ParentRef", ".spec.parentRef", AddressParent),
    Column("", ".metadata.creationTimestamp", Age)};
constexpr BuiltinColumn kJob[] = {
    kName,
    Column("Status", "", JobStatus),
    Column("Completions", "", JobCompletions),
    Column("Duration", "", JobDuration),
    kAge,
    kContainers,
    kImages,
    kSelector,
};
constexpr BuiltinColumn kLease[] = {
    kName, Column("Holder", ".spec.holderIdentity"), kAge};
constexpr BuiltinColumn kWebhooks[] = {
    kName, Column("Webhooks", ".webhooks", Count).Typed("integer"), kAge};
constexpr BuiltinColumn kNamespace[] = {
    kName, Column("Status", ".status.phase"), kAge};
constexpr BuiltinColumn kNetworkPolicy[] = {
    kName, Column("Pod-Selector", ".spec.podSelector", Selector), kAge};
constexpr BuiltinColumn kNode[] = {
    kName,
    Column("Status", "", NodeStatus),
    Column("Roles", ".metadata.labels", NodeRoles).Or("<none>"),
    kAge,
    Column("Version", ".status.nodeInfo.kubeletVersion"),
    Column("Internal-IP", ".status.addresses", NodeInternalIp).Wide(),
    Column("External-IP", ".status.addresses", NodeExternalIp).Wide(),
    Column("OS-Image", ".status.nodeInfo.osImage").Or("<unknown>").Wide(),
    Column("Kernel-Version", ".status.nodeInfo.kernelVersion")
        .Or("<unknown>")
        .Wide()
        .Until(34),
    Column("Kernel-Version", "", NodeKernel).Wide().Since(35),
    Column("Container-Runtime", ".status.nodeInfo.containerRuntimeVersion")
        .Or("<unknown>")
        .Wide(),
};
constexpr BuiltinColumn kPersistentVolume[] = {
    kName,
    Column("Capacity", ".spec.capacity.storage").Or("0"),
    Column("Access Modes", ".spec.accessModes", AccessModes),
    Column("Reclaim Policy", ".spec.persistentVolumeReclaimPolicy"),
    Column("Status", "", VolumePhase),
    Column("Claim", ".spec.claimRef", NamespaceAndName),
    Column("StorageClass", "", VolumeClass),
    kAttributesClass,
    Column("Reason", ".status.reason"),
    kAge,
    kVolumeMode,
};
constexpr BuiltinColumn kPersistentVolumeClaim[] = {
    kName,
    Column("Status", "", VolumePhase),
    Column("Volume", ".spec.volumeName"),
    Column("Capacity", "", ClaimCapacity),
    Column("Access Modes", "", ClaimAccessModes),
    Column("StorageClass", "", VolumeClass),
    kAttributesClass,
    kAge,
    kVolumeMode,
};
constexpr BuiltinColumn kPod[] = {
    kName,
    Column("Ready", "", PodReady),
    Column("Status", "", PodStatus).Until(34),
    Column("Status", "", PodStatusWithFailures).Since(35),
    Column("Restarts", "", PodRestarts),
    kAge,
    Column("IP", ".status.podIP").Or("<none>").Wide(),
    Column("Node", ".spec.nodeName").Or("<none>").Wide(),
    Column("Nominated Node", ".status.nominatedNodeName").Or("<none>").Wide(),
    Column("Readiness Gates", "", PodReadinessGates).Wide(),
};
constexpr BuiltinColumn kPodDisruptionBudget[] = {
    kName,
    Column("Min Available", ".spec.minAvailable").Or("N/A"),
    Column("Max Unavailable", ".spec.maxUnavailable").Or("N/A"),
    IntegerColumn("Allowed Disruptions", ".status.disruptionsAllowed"),
    kAge,
};
constexpr BuiltinColumn kPodTemplate[] = {
    kName,
    Column("Containers", ".template.spec.containers", Names),
    Column("Images", ".template.spec.containers", Images),
    Column("Pod Labels", ".template.metadata.labels", Labels),
};
constexpr BuiltinColumn kPriorityClass[] = {
    kName,
    IntegerColumn("Value", ".value"),
    BooleanColumn("Global-Default", ".globalDefault"),
    kAge,
    Column("PreemptionPolicy", ".preemptionPolicy"),
};
constexpr BuiltinColumn kPriorityLevelConfiguration[] = {
    kName,
    Column("Type", ".spec.type"),
    Column("NominalConcurrencyShares", ".spec.limited.nominalConcurrencyShares",
           Verbatim)
        .Or("<none>"),
    Column("Queues", ".spec.limited.limitResponse.queuing.queues", Verbatim)
        .Or("<none>"),
    Column("HandSize", ".spec.limited.limitResponse.queuing.handSize", Verbatim)
        .Or("<none>"),
    Column("QueueLengthLimit",
           ".spec.limited.limitResponse.queuing.queueLengthLimit", Verbatim)
        .Or("<none>"),
    kAge,
};
constexpr BuiltinColumn kReplicaSet[] = {
    kName, kDesired, kCurrent, kReady, kAge, kContainers, kImages, kSelector,
};
constexpr BuiltinColumn kReplicationController[] = {
    kName, kDesired,    kCurrent, kReady,
    kAge,  kContainers, kImages,  kLabelsSelected,
};
constexpr BuiltinColumn kResourceClaim[] = {
    kName, Column("State", "", ResourceClaimState), kAge};
constexpr BuiltinColumn kResourceQuota[] = {
    kName,
    Column("Request", ".status", QuotaRequests),
    Column("Limit", ".status", QuotaLimits),
    kAge,
};
constexpr BuiltinColumn kResourceSlice[] = {
    kName,
    Column("Node", ".spec.nodeName"),
    Column("Driver", ".spec.driver"),
    Column("Pool", ".spec.pool.name"),
    kAge,
};
constexpr BuiltinColumn kRuntimeClass[] = {kName, Column("Handler", ".handler"),
                                           kAge};
constexpr BuiltinColumn kScale[] = {
    Column("Name", ".metadata.name"),
    kDesired,
    IntegerColumn("Available", ".status.replicas"),
    kAge,
};
constexpr BuiltinColumn kSecret[] = {
    kName,
    Column("Type", ".type"),
    Column("Data", ".data", Count),
    kAge,
};
constexpr BuiltinColumn kService[] = {
    kName,
    Column("Type", ".spec.type"),
    Column("Cluster-IP", ".spec.clusterIP").Or("<none>"),
    Column("External-IP", "", ServiceExternalIp).Or("<none>"),
    Column("Port(s)", ".spec.ports", ServicePorts).Or("<none>"),
    kAge,
    kLabelsSelected,
};
constexpr BuiltinColumn kServiceAccount[] = {
    kName, Column("Secrets", ".secrets", Count).Until(34), kAge};
constexpr BuiltinColumn kServiceCidr[] = {
    kName, Column("CIDRs", ".spec.cidrs", Joined), kAge};
constexpr BuiltinColumn kStatefulSet[] = {
    kName, Column("Ready", "", WorkloadReady), kAge, kContainers, kImages,
};
constexpr BuiltinColumn kStorageClass[] = {
    Column("Name", "", StorageClassName).Naming(),
    Column("Provisioner", ".provisioner"),
    Column("ReclaimPolicy", ".reclaimPolicy"),
    Column("VolumeBindingMode", ".volumeBindingMode"),
    Column("AllowVolumeExpansion", ".allowVolumeExpansion", Boolean),
    kAge,
};
constexpr BuiltinColumn kClusterTrustBundle[] = {
    kName, Column("SignerName", ".spec.signerName").Or("<none>")};
constexpr BuiltinColumn kDeviceTaintRule[] = {
    kName,
    Column("Key", ".spec.taint.key"),
    Column("Value", ".spec.taint.value"),
    Column("Effect", ".spec.taint.effect"),
    Column("TimeAdded", ".spec.taint.timeAdded", Age),
    kAge,
};
constexpr BuiltinColumn kMutatingAdmissionPolicy[] = {
    kName,
    Column("Mutations", ".spec.mutations", Count).Typed("integer"),
    Column("ParamKind", ".spec.paramKind", PolicyParamKind),
    kAge,
};
constexpr BuiltinColumn kPodCertificateRequest[] = {
    kName,
    Column("PodName", ".spec.podName"),
    Column("ServiceAccountName", ".spec.serviceAccountName"),
    Column("NodeName", ".spec.nodeName"),
    Column("SignerName", ".spec.signerName"),
    Column("State", ".status.conditions[0].type").Or("Pending"),
    Column("UnverifiedUserAnnotations", ".spec.unverifiedUserAnnotations",
           Labels)
        .Wide(),
};
constexpr BuiltinColumn kStorageVersionMigration[] = {
    Column("Name", ".metadata.name"),
    Column("Resource", ".spec.resource", MigratedResource),
    Column("Status", "", MigrationState),
};
constexpr BuiltinColumn kValidatingAdmissionPolicy[] = {
    kName,
    Column("Validations", ".spec.validations", Count).Typed("integer"),
    Column("ParamKind", ".spec.paramKind", PolicyParamKind),
    kAge,
};
constexpr BuiltinColumn kPolicyBinding[] = {
    kName,
    Column("PolicyName", ".spec.policyName"),
    Column("ParamRef", ".spec.paramRef", BindingParamRef),
    kAge,
};
constexpr BuiltinColumn kVolumeAttachment[] = {
    kName,
    Column("Attacher", ".spec.attacher").Naming(),
    Column("PV", ".spec.source.persistentVolumeName"),
    Column("Node", ".spec.nodeName"),
    BooleanColumn("Attached", ".status.attached"),
    kAge,
};
constexpr BuiltinColumn kVolumeAttributesClass[] = {
    kName, Column("DriverName", ".driverName"), kAge};

constexpr std::pair<absl::string_view, absl::Span<const BuiltinColumn>>
    kByKind[] = {
        {"APIService", kApiService},
        {"CertificateSigningRequest", kCertificateSigningRequest},
        {"ClusterRoleBinding", kRoleBinding},
        {"ClusterTrustBundle", kClusterTrustBundle},
        {"ConfigMap", kConfigMap},
        {"ControllerRevision", kControllerRevision},
        {"CronJob", kCronJob},
        {"CSIDriver", kCsiDriver},
        {"CSINode", kCsiNode},
        {"DaemonSet", kDaemonSet},
        {"Deployment", kDeployment},
        {"DeviceClass", kNameAndAge},
        {"DeviceTaintRule", kDeviceTaintRule},
        {"Endpoints", kEndpoints},
        {"EndpointSlice", kEndpointSlice},
        {"Event", kEvent},
        {"FlowSchema", kFlowSchema},
        {"HorizontalPodAutoscaler", kHorizontalPodAutoscaler},
        {"Ingress", kIngress},
        {"IngressClass", kIngressClass},
        {"IPAddress", kIpAddress},
        {"Job", kJob},
        {"Lease", kLease},
        {"MutatingAdmissionPolicy", kMutatingAdmissionPolicy},
        {"MutatingAdmissionPolicyBinding", kPolicyBinding},
        {"MutatingWebhookConfiguration", kWebhooks},
        {"Namespace", kNamespace},
        {"NetworkPolicy", kNetworkPolicy},
        {"Node", kNode},
        {"PersistentVolume", kPersistentVolume},
        {"PersistentVolumeClaim", kPersistentVolumeClaim},
        {"Pod", kPod},
        {"PodCertificateRequest", kPodCertificateRequest},
        {"PodDisruptionBudget", kPodDisruptionBudget},
        {"PodTemplate", kPodTemplate},
        {"PriorityClass", kPriorityClass},
        {"PriorityLevelConfiguration", kPriorityLevelConfiguration},
        {"ReplicaSet", kReplicaSet},
        {"ReplicationController", kReplicationController},
        {"ResourceClaim", kResourceClaim},
        {"ResourceClaimTemplate", kNameAndAge},
        {"ResourceQuota", kResourceQuota},
        {"ResourceSlice", kResourceSlice},
        {"RoleBinding", kRoleBinding},
        {"RuntimeClass", kRuntimeClass},
        {"Scale", kScale},
        {"Secret", kSecret},
        {"Service", kService},
        {"ServiceAccount", kServiceAccount},
        {"ServiceCIDR", kServiceCidr},
        {"StatefulSet", kStatefulSet},
        {"StorageClass", kStorageClass},
        {"StorageVersionMigration", kStorageVersionMigration},
        {"ValidatingAdmissionPolicy", kValidatingAdmissionPolicy},
        {"ValidatingAdmissionPolicyBinding", kPolicyBinding},
        {"ValidatingWebhookConfiguration", kWebhooks},
        {"VolumeAttachment", kVolumeAttachment},
        {"VolumeAttributesClass", kVolumeAttributesClass},
};

}  // namespace
}  // namespace cells

absl::Span<const BuiltinColumn> BuiltinColumns(absl::string_view kind) {
  for (const auto& [name, columns] : cells::kByKind) {
    if (name == kind) return columns;
  }
  return {};
}

absl::Span<const BuiltinColumn> DefaultColumns() { return cells::kDefault; }

}  // namespace reckon
