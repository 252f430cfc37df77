// How a cluster is configured.

#ifndef RECKON_ENGINE_SETTINGS_H_
#define RECKON_ENGINE_SETTINGS_H_

#include <cstdint>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "model/builtin/release.h"
#include "model/value.h"

namespace reckon {

// Signs and verifies service-account tokens; the keys stay outside the engine.
class TokenSigner {
 public:
  virtual ~TokenSigner() = default;
  virtual std::string Sign(const Value& claims) const = 0;
  // The claims of a token that this signer made.
  virtual absl::StatusOr<Value> Verify(absl::string_view token) const = 0;
};

struct Settings {
  // Of a new log. One that exists keeps its own.
  Release release;
  // Whether the built-in actors finish deletions. Definitions are cleaned up
  // regardless, since the API server itself does that.
  bool collect = true;
  // Whether RBAC decides what a request's user may do.
  bool authorize = true;
  bool allow_privileged = true;
  std::string service_cidr = "10.0.0.0/24";
  int first_node_port = 30000;
  int last_node_port = 32767;
  // ServiceAccount is off, as under envtest: nothing makes default accounts.
  std::set<std::string> disabled_admission_plugins = {"ServiceAccount"};
  std::string token_issuer = "https://kubernetes.default.svc";
  // The fewest events between two snapshots; 0 takes none.
  uint64_t snapshot_interval = 20000;
  // Not owned. Without one, token requests are refused.
  const TokenSigner* token_signer = nullptr;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_SETTINGS_H_
