// Admission plugins by the names that kube-apiserver's flags give them.

#ifndef RECKON_ENGINE_ADMISSION_PLUGIN_NAMES_H_
#define RECKON_ENGINE_ADMISSION_PLUGIN_NAMES_H_

#include "absl/strings/string_view.h"

namespace reckon {

// Whether reckon has the plugin, and Settings can turn it off.
bool IsOptionalPlugin(absl::string_view name);

// Whether reckon has the plugin, and always runs it.
inline bool IsPermanentPlugin(absl::string_view name) {
  return name == "NamespaceLifecycle" || name == "MutatingAdmissionWebhook" ||
         name == "ValidatingAdmissionWebhook";
}

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_PLUGIN_NAMES_H_
