// etcd, for envtest. It stores nothing: it looks healthy, and tells the API
// server where its log is, so that a restarted API server finds its objects.

#ifndef RECKON_CLI_COMMANDS_ENVTEST_ETCD_H_
#define RECKON_CLI_COMMANDS_ENVTEST_ETCD_H_

#include <string>

#include "absl/status/statusor.h"
#include "cli/arguments/command.h"
#include "server/envtest/flags.h"

namespace reckon {

// Until SIGTERM.
absl::StatusOr<Exit> RunEtcd(const GoFlags& flags);

// The log for an API server with this --etcd-servers. If that is not reckon's
// etcd, it is a new one under RECKON_LOG_DIR, or else empty.
std::string LogPathFor(const std::string& etcd_url);

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_ENVTEST_ETCD_H_
