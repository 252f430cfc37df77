// The admission plugins that kube-apiserver turns on by default.

#ifndef RECKON_ENGINE_ADMISSION_PLUGINS_H_
#define RECKON_ENGINE_ADMISSION_PLUGINS_H_

#include "absl/strings/string_view.h"
#include "engine/admission/admission.h"

namespace reckon {

inline constexpr char kPriorityClasses[] = "priorityclasses.scheduling.k8s.io";

bool IsOn(const Admission& admission, absl::string_view plugin);

// Each runs the plugins that the settings leave on, in the server's order.
ApiStatus RunMutatingPlugins(Admission& admission);
ApiStatus RunValidatingPlugins(const Admission& admission);

// Refuses the request, naming its object as a plugin does.
ApiStatus Refuse(const Admission& admission, absl::string_view why);

// Refuses or warns, as the bindings of the policies that match say.
ApiStatus CheckValidatingPolicies(const Admission& admission);

// LimitRanger, on a Pod or a claim.
ApiStatus ApplyLimitRangeDefaults(Admission& admission);
ApiStatus CheckLimitRanges(const Admission& admission);

// PodSecurity: on a Namespace, and on a Pod or what holds a template of one.
ApiStatus CheckSecurityLabels(const Admission& admission);
ApiStatus CheckPodSecurity(const Admission& admission);

// On a CertificateSigningRequest.
ApiStatus CheckApprover(const Admission& admission);
ApiStatus CheckSigner(const Admission& admission);
ApiStatus CheckSubject(const Admission& admission);
ApiStatus CheckPodCertificateSigner(const Admission& admission);
// On a ClusterTrustBundle.
ApiStatus CheckAttester(const Admission& admission);

// Those that look at a Pod's Node.
ApiStatus AdmitTopologyLabels(Admission& admission);
ApiStatus CheckResizeFitsNode(const Admission& admission);

// The plugins that complete a Pod.
ApiStatus AdmitServiceAccount(Admission& admission);
ApiStatus AdmitPriority(Admission& admission);
ApiStatus AdmitDefaultTolerations(Admission& admission);
ApiStatus AdmitRuntimeClass(Admission& admission);
ApiStatus CheckOverhead(const Admission& admission);

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_PLUGINS_H_
