// `reckon init` for a controller-runtime operator. generator/ reads its code.

#ifndef RECKON_CLI_INIT_GO_PROJECT_H_
#define RECKON_CLI_INIT_GO_PROJECT_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "cli/init/plan.h"
#include "cli/init/project.h"

namespace reckon {

// `client` is the directory of the Go client, or empty for the binary's copy.
// With `own_module`, the project's go.mod is left alone in any case.
absl::StatusOr<Plan> PlanGoProject(const Project& project,
                                   const std::filesystem::path& client,
                                   bool own_module);

}  // namespace reckon

#endif  // RECKON_CLI_INIT_GO_PROJECT_H_
