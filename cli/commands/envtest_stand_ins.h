// The reckon binary as the two programs that envtest starts.

#ifndef RECKON_CLI_COMMANDS_ENVTEST_STAND_INS_H_
#define RECKON_CLI_COMMANDS_ENVTEST_STAND_INS_H_

#include <optional>

#include "absl/status/statusor.h"
#include "cli/arguments/command.h"

namespace reckon {

// Runs until SIGTERM if the binary was started under the name "etcd" or
// "kube-apiserver"; gives nothing under any other.
std::optional<absl::StatusOr<Exit>> RunStandIn(int argc,
                                               const char* const* argv);

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_ENVTEST_STAND_INS_H_
