#include "engine/kinds/go_form.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/kinds/line_diff.h"
#include "model/json.h"

namespace reckon {
namespace {

// The structs whose fields are not in the order of their Protobuf numbers.
constexpr absl::string_view kLayouts[][2] = {
    {"PodSpec",
     "Volumes InitContainers Containers EphemeralContainers RestartPolicy "
     "TerminationGracePeriodSeconds ActiveDeadlineSeconds DNSPolicy "
     "NodeSelector ServiceAccountName AutomountServiceAccountToken NodeName "
     "SecurityContext ImagePullSecrets Hostname Subdomain SetHostnameAsFQDN "
     "Affinity SchedulerName Tolerations HostAliases PriorityClassName "
     "Priority PreemptionPolicy DNSConfig ReadinessGates RuntimeClassName "
     "Overhead EnableServiceLinks TopologySpreadConstraints OS SchedulingGates "
     "ResourceClaims Resources HostnameOverride"},
    {"Container",
     "Name Image Command Args WorkingDir Ports EnvFrom Env Resources "
     "ResizePolicy RestartPolicy RestartPolicyRules VolumeMounts VolumeDevices "
     "LivenessProbe ReadinessProbe StartupProbe Lifecycle "
     "TerminationMessagePath TerminationMessagePolicy ImagePullPolicy "
     "SecurityContext Stdin StdinOnce TTY"},
    {"PodSecurityContext",
     "HostNetwork HostPID HostIPC ShareProcessNamespace HostUsers "
     "SELinuxOptions WindowsOptions RunAsUser RunAsGroup RunAsNonRoot "
     "SupplementalGroups SupplementalGroupsPolicy FSGroup FSGroupChangePolicy "
     "Sysctls SeccompProfile AppArmorProfile SELinuxChangePolicy"},
    {"SecurityContext",
     "Capabilities Privileged SELinuxOptions WindowsOptions RunAsUser "
     "RunAsGroup RunAsNonRoot ReadOnlyRootFilesystem AllowPrivilegeEscalation "
     "ProcMount SeccompProfile AppArmorProfile"},
    {"VolumeMount",
     "Name ReadOnly RecursiveReadOnly MountPath SubPath MountPropagation "
     "SubPathExpr"},
    {"Volume",
     "Name HostPath EmptyDir GCEPersistentDisk AWSElasticBlockStore GitRepo "
     "Secret NFS ISCSI Glusterfs PersistentVolumeClaim RBD Quobyte FlexVolume "
     "Cinder CephFS Flocker DownwardAPI FC AzureFile ConfigMap VsphereVolume "
     "AzureDisk PhotonPersistentDisk Projected PortworxVolume ScaleIO "
     "StorageOS CSI Ephemeral Image"},
    // Only its source is ever printed.
    {"PersistentVolumeSpec",
     "GCEPersistentDisk AWSElasticBlockStore HostPath Glusterfs NFS RBD "
     "Quobyte ISCSI FlexVolume Cinder CephFS FC Flocker AzureFile "
     "VsphereVolume AzureDisk PhotonPersistentDisk PortworxVolume ScaleIO "
     "Local StorageOS CSI"},
    {"PersistentVolumeClaimSpec",
     "AccessModes Selector Resources VolumeName StorageClassName VolumeMode "
     "DataSource DataSourceRef VolumeAttributesClassName"},
    {"ServicePort", "Name Protocol AppProtocol Port TargetPort NodePort"},
    {"HPAScalingRules",
     "StabilizationWindowSeconds SelectPolicy Policies Tolerance"},
    {"ObjectReference",
     "Kind Namespace Name UID APIVersion ResourceVersion FieldPath"},
};

// These take their place from 1.35.
constexpr absl::string_view kLaterLayouts[][2] = {
    {"PodSpec",
     "Volumes InitContainers Containers EphemeralContainers RestartPolicy "
     "TerminationGracePeriodSeconds ActiveDeadlineSeconds DNSPolicy "
     "NodeSelector ServiceAccountName DeprecatedServiceAccount "
     "AutomountServiceAccountToken NodeName HostNetwork HostPID HostIPC "
     "ShareProcessNamespace SecurityContext ImagePullSecrets Hostname "
     "Subdomain Affinity SchedulerName Tolerations HostAliases "
     "PriorityClassName Priority DNSConfig ReadinessGates RuntimeClassName "
     "EnableServiceLinks PreemptionPolicy Overhead TopologySpreadConstraints "
     "SetHostnameAsFQDN OS HostUsers SchedulingGates ResourceClaims Resources "
     "HostnameOverride SchedulingGroup EvictionResponders"},
    {"PodSecurityContext",
     "SELinuxOptions WindowsOptions RunAsUser RunAsGroup RunAsNonRoot "
     "SupplementalGroups SupplementalGroupsPolicy FSGroup Sysctls "
     "FSGroupChangePolicy SeccompProfile AppArmorProfile SELinuxChangePolicy"},
    {"VolumeMount",
     "Name ReadOnly RecursiveReadOnly MountPath SubPath MountPropagation "
     "SubPathExpr BindMountOptions"},
    {"Volume",
     "Name HostPath EmptyDir GCEPersistentDisk AWSElasticBlockStore GitRepo "
     "Secret NFS ISCSI Glusterfs PersistentVolumeClaim RBD FlexVolume Cinder "
     "CephFS Flocker DownwardAPI FC AzureFile ConfigMap VsphereVolume Quobyte "
     "AzureDisk PhotonPersistentDisk Projected PortworxVolume ScaleIO "
     "StorageOS CSI Ephemeral Image"},
};

// Empty for a struct in the order of its Protobuf numbers.
absl::string_view LayoutOf(absl::string_view type, Release release) {
  for (const auto& [name, fields] : kLaterLayouts) {
    if (name == type && release.Since(35)) return fields;
  }
  for (const auto& [name, fields] : kLayouts) {
    if (name == type) return fields;
  }
  return "";
}

// The internal PodSpec of 1.34 keeps these in its security context.
constexpr absl::string_view kHostFields[] = {
    "hostNetwork", "hostPID", "hostIPC", "shareProcessNamespace", "hostUsers"};

std::string GoName(absl::string_view json_name) {
  std::string name(json_name);
  size_t capitals = 1;
  for (absl::string_view initialism :
       {"api", "cidr", "dns", "fs", "grpc", "http", "ip", "tcp", "tls", "uid",
        "url"}) {
    if (absl::StartsWith(name, initialism) &&
        !absl::ascii_islower(name[initialism.size()])) {
      capitals = initialism.size();
    }
  }
  for (size_t i = 0; i < capitals; ++i) name[i] = absl::ascii_toupper(name[i]);
  return name;
}

struct GoField {
  std::string name;
  const Value* value;
  const Schema::Field* declared;  // Null for a map's entry.
};

std::vector<const Schema::Field*> InProtobufOrder(const Schema& schema) {
  std::vector<const Schema::Field*> fields;
  for (const Schema::Field& field : schema.fields) fields.push_back(&field);
  std::stable_sort(fields.begin(), fields.end(), [](auto* left, auto* right) {
    return left->proto_path < right->proto_path;
  });
  return fields;
}

class Printer {
 public:
  Printer(bool indented, Release release)
      : indented_(indented), release_(release) {}

  Printer&& Tagged() && {
    tagged_ = true;
    return std::move(*this);
  }

  std::string Print(const Value& value, const Schema* schema) && {
    Emit(value, schema);
    return std::move(out_);
  }

 private:
  void Emit(const Value& value, const Schema* schema) {
    if (schema != nullptr && !schema->fields.empty()) {
      std::vector<GoField> fields;
      Collect(value, *schema, fields);
      EmitObject(fields, nullptr);
    } else if (value.is_object()) {
      std::vector<GoField> entries;
      for (const Member& member : value.members()) {
        entries.push_back({std::string(member.key()), &member.value, nullptr});
      }
      EmitObject(entries, schema == nullptr ? nullptr : schema->additional);
    } else if (value.is_array()) {
      Open('[');
      for (const Value& item : value.items()) {
        Separate();
        Emit(item, schema == nullptr ? nullptr : schema->items);
      }
      Close(']');
    } else if (value.is_null() && schema != nullptr) {
      out_ += Zero(*schema);
    } else {
      AppendJson(value, out_);
    }
  }

  static const char* Zero(const Schema& schema) {
    if (schema.type == Schema::Type::kBoolean) return "false";
    if (schema.type == Schema::Type::kString) {
      return schema.format.empty() ? "\"\"" : "null";
    }
    return schema.type == Schema::Type::kInteger ||
                   schema.type == Schema::Type::kIntOrString
               ? "0"
               : "null";
  }

  void Collect(const Value& value, const Schema& schema,
               std::vector<GoField>& fields) {
    const absl::string_view type =
        absl::string_view(schema.name).substr(schema.name.rfind('.') + 1);
    if (type == "PodSpec") pod_spec_ = {&value, &schema};
    if (const absl::string_view names = LayoutOf(type, release_);
        !names.empty()) {
      for (absl::string_view name : absl::StrSplit(names, ' ')) {
        fields.push_back(Find(name, value, schema));
      }
      return;
    }
    // The meta types are the same inside, with their JSON names.
    const bool tagged = tagged_ || absl::StrContains(schema.name, ".meta.v1.");
    for (const Schema::Field* field : InProtobufOrder(schema)) {
      const Value& member = value[field->name];
      if (field->name == "metadata") {
        Collect(member, *field->schema, fields);
      } else if (!tagged) {
        // Inside, an object has no type.
        if (schema.FindField("metadata") != nullptr &&
            (field->name == "apiVersion" || field->name == "kind"))
          continue;
        fields.push_back({GoName(field->name), &member, field});
      } else if (!member.is_null() || (tagged_ && !field->omit_empty)) {
        fields.push_back({field->name, &member, field});
      }
    }
  }

  GoField Find(absl::string_view name, const Value& value,
               const Schema& schema) const {
    for (const Schema::Field& field : schema.fields) {
      if (absl::EqualsIgnoreCase(field.name,
                                 absl::StripPrefix(name, "Deprecated"))) {
        return {std::string(name), &value[field.name], &field};
      }
    }
    for (absl::string_view moved : kHostFields) {
      if (pod_spec_.first != nullptr && absl::EqualsIgnoreCase(moved, name)) {
        return {std::string(name), &(*pod_spec_.first)[moved],
                pod_spec_.second->FindField(moved)};
      }
    }
    return {std::string(name), &value[""], nullptr};
  }

  void EmitObject(const std::vector<GoField>& fields, const Schema* entry) {
    Open('{');
    for (const auto& [name, value, declared] : fields) {
      Separate();
      AppendJsonString(name, out_);
      out_ += indented_ ? ": " : ":";
      if (declared == nullptr) {
        Emit(*value, entry);
      } else {
        Emit(*value, declared->pointer && value->is_null() ? nullptr
                                                           : declared->schema);
      }
    }
    Close('}');
  }

  bool just_opened() const { return out_.back() == '{' || out_.back() == '['; }
  void NewLine() {
    if (indented_) out_.append("\n").append(depth_, ' ');
  }
  void Open(char bracket) {
    out_ += bracket;
    ++depth_;
  }
  void Separate() {
    if (!just_opened()) out_ += ',';
    NewLine();
  }
  void Close(char bracket) {
    --depth_;
    if (!just_opened()) NewLine();
    out_ += bracket;
  }

  bool indented_;
  bool tagged_ = false;
  Release release_;
  size_t depth_ = 0;
  std::pair<const Value*, const Schema*> pod_spec_;
  std::string out_;
};

}  // namespace

std::string GoStruct(const Value& value, const Schema* schema,
                     Release release) {
  return Printer(false, release).Print(value, schema);
}

std::string GoJsonOf(const Value& value, const Schema* schema) {
  return Printer(false, Release()).Tagged().Print(value, schema);
}

std::string GoDiff(const Value& before, const Value& after,
                   const Schema* schema, Release release) {
  return UnifiedDiff(Printer(true, release).Print(before, schema),
                     Printer(true, release).Print(after, schema));
}

}  // namespace reckon
