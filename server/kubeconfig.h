// What tells clients where a server is and how to get in.

#ifndef RECKON_SERVER_KUBECONFIG_H_
#define RECKON_SERVER_KUBECONFIG_H_

#include <string>

#include "absl/strings/string_view.h"

namespace reckon {

// `authority` is in PEM.
std::string KubeconfigText(absl::string_view url, absl::string_view authority,
                           absl::string_view token);

}  // namespace reckon

#endif  // RECKON_SERVER_KUBECONFIG_H_
