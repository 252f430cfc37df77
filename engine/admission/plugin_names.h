// Admission plugins by the names that kube-apiserver's flags give them.

#ifndef RECKON_ENGINE_ADMISSION_PLUGIN_NAMES_H_
#define RECKON_ENGINE_ADMISSION_PLUGIN_NAMES_H_

#include "absl/strings/string_view.h"

namespace reckon {

inline constexpr absl::string_view kLifecyclePlugin = "NamespaceLifecycle";
inline constexpr absl::string_view kMutatingWebhookPlugin =
    "MutatingAdmissionWebhook";
inline constexpr absl::string_view kValidatingWebhookPlugin =
    "ValidatingAdmissionWebhook";
inline constexpr absl::string_view kValidatingPolicyPlugin =
    "ValidatingAdmissionPolicy";
inline constexpr absl::string_view kMutatingPolicyPlugin =
    "MutatingAdmissionPolicy";
inline constexpr absl::string_view kQuotaPlugin = "ResourceQuota";

// Whether reckon has the plugin. Settings can turn any of them off.
bool HasPlugin(absl::string_view name);

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_PLUGIN_NAMES_H_
