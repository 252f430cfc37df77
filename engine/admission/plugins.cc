#include "engine/admission/plugins.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/admission/plugin_names.h"
#include "model/json.h"
#include "model/meta/quantity.h"
#include "model/object.h"

namespace reckon {
namespace {

using Operation = Admission::Operation;

constexpr char kStorageClasses[] = "storageclasses.storage.k8s.io";

ApiStatus AdmitNamespaceLifecycle(Admission& admission) {
  const Kind& kind = admission.kind;
  const bool deleting = admission.operation == Operation::kDelete;
  if (deleting && kind.storage == "namespaces" &&
      (admission.name == "default" || admission.name == "kube-system" ||
       admission.name == "kube-public")) {
    return Refuse(admission, "this namespace may not be deleted");
  }
  if (deleting || !kind.namespaced || kind.group == "authorization.k8s.io") {
    return {};
  }
  const Value* ns =
      admission.context.state.collection("namespaces").Find(admission.ns);
  if (ns == nullptr)
    return ApiStatus::NotFound({"", "namespaces", admission.ns});
  if (admission.operation != Operation::kCreate ||
      (*ns)["status"]["phase"].as_string() != "Terminating") {
    return {};
  }
  const Value cause =
      Value::Object({{"reason", "NamespaceTerminating"},
                     {"field", "metadata.namespace"},
                     {"message", absl::StrCat("namespace ", admission.ns,
                                              " is being terminated")}});
  return ApiStatus::FromValue(
      Refuse(admission,
             absl::StrCat("unable to create new content in namespace ",
                          admission.ns, " because it is being terminated"))
          .value()
          .WithPath({"details", "causes"}, Value::Array({cause})));
}

ApiStatus AdmitNotReadyTaint(Admission& admission) {
  const Value taint = Json(
      R"({"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"})");
  const Value& taints = admission.object["spec"]["taints"];
  for (const Value& held : taints.items()) {
    if (held["key"] == taint["key"] && held["effect"] == taint["effect"])
      return {};
  }
  admission.object =
      admission.object.WithPath({"spec", "taints"}, taints.WithAppended(taint));
  return {};
}

// The name of the newest class that an annotation marks as the default.
Value DefaultClass(const State& state, absl::string_view resource,
                   absl::Span<const absl::string_view> annotations) {
  Value newest;
  state.ForEach(resource, "", [&](const Value& object) {
    const Value& metadata = object["metadata"];
    for (absl::string_view annotation : annotations) {
      if (metadata["annotations"][annotation].as_string() == "true" &&
          (newest.is_null() || metadata["creationTimestamp"].as_string() >
                                   newest["creationTimestamp"].as_string())) {
        newest = metadata;
      }
    }
  });
  return newest["name"];
}

const Value& ClassOfClaim(const Value& claim) {
  const Value& old_style =
      AnnotationsOf(claim)["volume.beta.kubernetes.io/storage-class"];
  return old_style.is_null() ? claim["spec"]["storageClassName"] : old_style;
}

ApiStatus AdmitDefaultStorageClass(Admission& admission) {
  if (!ClassOfClaim(admission.object).is_null()) return {};
  admission.object = admission.object.WithPathOrWithout(
      {"spec", "storageClassName"},
      DefaultClass(admission.context.state, kStorageClasses,
                   {"storageclass.kubernetes.io/is-default-class",
                    "storageclass.beta.kubernetes.io/is-default-class"}));
  return {};
}

ApiStatus AdmitDefaultIngressClass(Admission& admission) {
  const Value& ingress = admission.object;
  if (ingress["spec"].Has("ingressClassName") ||
      AnnotationsOf(ingress).Has("kubernetes.io/ingress.class")) {
    return {};
  }
  admission.object = ingress.WithPathOrWithout(
      {"spec", "ingressClassName"},
      DefaultClass(admission.context.state, "ingressclasses.networking.k8s.io",
                   {"ingressclass.kubernetes.io/is-default-class"}));
  return {};
}

ApiStatus AdmitProtection(Admission& admission) {
  const absl::string_view kind = admission.kind.kind;
  admission.object = WithFinalizer(admission.object,
                                   kind == "PersistentVolume" ? kVolumeFinalizer
                                   : kind == "PersistentVolumeClaim"
                                       ? kClaimFinalizer
                                       : "kubernetes.io/vac-protection");
  return {};
}

ApiStatus CheckClaimResize(const Admission& admission) {
  constexpr absl::string_view kSize[] = {"spec", "resources", "requests",
                                         "storage"};
  const Value& old = admission.old;
  if (Quantity::Of(admission.object.At(kSize)) <= Quantity::Of(old.At(kSize)) ||
      old["status"]["phase"].as_string() != "Bound") {
    return {};
  }
  const Value& name = ClassOfClaim(old);
  if (name == ClassOfClaim(admission.object) &&
      admission.context.state
          .Get(
              {kStorageClasses, "", name.copy_string()})["allowVolumeExpansion"]
          .as_bool()) {
    return {};
  }
  return Refuse(admission,
                "only dynamically provisioned pvc can be resized and the "
                "storageclass that provisions the pvc must support resize");
}

ApiStatus CheckOneDefaultPriority(const Admission& admission) {
  if (!admission.object["globalDefault"].as_bool()) return {};
  absl::string_view other;
  admission.context.state.ForEach(
      admission.kind.storage, "", [&](const Value& held) {
        if (held["globalDefault"].as_bool() && NameOf(held) != admission.name) {
          other = NameOf(held);
        }
      });
  if (other.empty()) return {};
  return Refuse(
      admission,
      absl::StrCat(
          "PriorityClass ", other,
          " is already marked as default. Only one default can exist"));
}

enum Writes { kCreates = 1, kUpdates = 2, kBoth = 3 };

// One plugin's part for one resource, or one subresource of it.
template <typename Argument>
struct Plugin {
  absl::string_view name;
  absl::string_view storage;
  Writes writes;
  ApiStatus (*run)(Argument& admission);
  absl::string_view subresource;
};

constexpr char kClaims[] = "persistentvolumeclaims";
constexpr char kRequests[] = "certificatesigningrequests.certificates.k8s.io";

constexpr Plugin<Admission> kMutating[] = {
    {"LimitRanger", "pods", kCreates, ApplyLimitRangeDefaults},
    {"ServiceAccount", "pods", kCreates, AdmitServiceAccount},
    {"TaintNodesByCondition", "nodes", kCreates, AdmitNotReadyTaint},
    {"Priority", "pods", kBoth, AdmitPriority},
    {"DefaultTolerationSeconds", "pods", kBoth, AdmitDefaultTolerations},
    {"DefaultStorageClass", kClaims, kCreates, AdmitDefaultStorageClass},
    {"StorageObjectInUseProtection", kClaims, kCreates, AdmitProtection},
    {"StorageObjectInUseProtection", "persistentvolumes", kCreates,
     AdmitProtection},
    {"StorageObjectInUseProtection", "volumeattributesclasses.storage.k8s.io",
     kCreates, AdmitProtection},
    {"RuntimeClass", "pods", kCreates, AdmitRuntimeClass},
    {"DefaultIngressClass", "ingresses.networking.k8s.io", kCreates,
     AdmitDefaultIngressClass},
    {"PodTopologyLabels", "pods", kCreates, AdmitTopologyLabels},
    {"PodTopologyLabels", "pods", kCreates, AdmitTopologyLabels, "binding"},
};

constexpr Plugin<const Admission> kValidating[] = {
    {"LimitRanger", "pods", kCreates, CheckLimitRanges},
    {"LimitRanger", kClaims, kBoth, CheckLimitRanges},
    {"PodSecurity", "namespaces", kBoth, CheckSecurityLabels},
    {"PodSecurity", "pods", kBoth, CheckPodSecurity},
    {"PodSecurity", "pods", kUpdates, CheckPodSecurity, "ephemeralcontainers"},
    {"PodSecurity", "podtemplates", kBoth, CheckPodSecurity},
    {"PodSecurity", "replicationcontrollers", kBoth, CheckPodSecurity},
    {"PodSecurity", "daemonsets.apps", kBoth, CheckPodSecurity},
    {"PodSecurity", "deployments.apps", kBoth, CheckPodSecurity},
    {"PodSecurity", "replicasets.apps", kBoth, CheckPodSecurity},
    {"PodSecurity", "statefulsets.apps", kBoth, CheckPodSecurity},
    {"PodSecurity", "cronjobs.batch", kBoth, CheckPodSecurity},
    {"PodSecurity", "jobs.batch", kBoth, CheckPodSecurity},

    {"Priority", kPriorityClasses, kBoth, CheckOneDefaultPriority},
    {"PersistentVolumeClaimResize", kClaims, kUpdates, CheckClaimResize},
    {"RuntimeClass", "pods", kCreates, CheckOverhead},
    {"CertificateApproval", kRequests, kUpdates, CheckApprover, "approval"},
    {"CertificateSigning", kRequests, kUpdates, CheckSigner, "status"},
    {"CertificateSubjectRestriction", kRequests, kCreates, CheckSubject},
    {"CertificateSigning", "podcertificaterequests.certificates.k8s.io",
     kUpdates, CheckPodCertificateSigner, "status"},
    {"ClusterTrustBundleAttest", "clustertrustbundles.certificates.k8s.io",
     kBoth, CheckAttester},
    {"PodResizeValidator", "pods", kUpdates, CheckResizeFitsNode, "resize"},
};

template <typename Argument, size_t kCount>
ApiStatus Run(const Plugin<Argument> (&plugins)[kCount], Argument& admission) {
  if (admission.operation == Operation::kDelete) {
    return {};
  }
  const Writes write =
      admission.operation == Operation::kCreate ? kCreates : kUpdates;
  for (const Plugin<Argument>& plugin : plugins) {
    if (plugin.storage != admission.kind.storage ||
        plugin.subresource != admission.subresource ||
        (plugin.writes & write) == 0 || !IsOn(admission, plugin.name)) {
      continue;
    }
    if (ApiStatus status = plugin.run(admission); !status.ok()) return status;
  }
  return {};
}

}  // namespace

ApiStatus Refuse(const Admission& admission, absl::string_view why) {
  absl::string_view name = admission.name;
  if (name.empty()) name = NameOf(admission.object);
  if (name.empty())
    name = admission.object["metadata"]["generateName"].as_string();
  return ApiStatus::Forbidden(
      admission.kind.AsResource(name.empty() ? "Unknown" : name), why);
}

bool IsOn(const Admission& admission, absl::string_view plugin) {
  for (const std::string& off :
       admission.context.settings.disabled_admission_plugins) {
    if (off == plugin) return false;
  }
  return true;
}

bool HasPlugin(absl::string_view name) {
  const auto named = [name](const auto& plugin) { return plugin.name == name; };
  return name == kLifecyclePlugin || name == kMutatingWebhookPlugin ||
         name == kValidatingWebhookPlugin || name == kValidatingPolicyPlugin ||
         name == kMutatingPolicyPlugin || name == kQuotaPlugin ||
         std::any_of(std::begin(kMutating), std::end(kMutating), named) ||
         std::any_of(std::begin(kValidating), std::end(kValidating), named);
}

ApiStatus RunMutatingPlugins(Admission& admission) {
  if (IsOn(admission, kLifecyclePlugin)) {
    if (ApiStatus status = AdmitNamespaceLifecycle(admission); !status.ok())
      return status;
  }
  return Run(kMutating, admission);
}

ApiStatus RunValidatingPlugins(const Admission& admission) {
  if (admission.operation == Operation::kDelete &&
      admission.kind.storage == kPriorityClasses &&
      absl::StartsWith(admission.name, "system-")) {
    return Refuse(admission,
                  "this is a system priority class and cannot be deleted");
  }
  return Run(kValidating, admission);
}

}  // namespace reckon
