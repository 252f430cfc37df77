#include "server/kubeconfig.h"

#include "absl/strings/escaping.h"
#include "absl/strings/substitute.h"

namespace reckon {
namespace {

constexpr char kTemplate[] = R"(apiVersion: v1
kind: Config
clusters:
- name: reckon
  cluster:
    server: "$0"
    certificate-authority-data: $1
users:
- name: reckon
  user:
    token: "$2"
contexts:
- name: reckon
  context:
    cluster: reckon
    user: reckon
current-context: reckon
)";

}  // namespace

std::string KubeconfigText(absl::string_view url, absl::string_view authority,
                           absl::string_view token) {
  return absl::Substitute(kTemplate, url, absl::Base64Escape(authority), token);
}

}  // namespace reckon
