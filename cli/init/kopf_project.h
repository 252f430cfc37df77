// `reckon init` for a kopf operator.

#ifndef RECKON_CLI_INIT_KOPF_PROJECT_H_
#define RECKON_CLI_INIT_KOPF_PROJECT_H_

#include <filesystem>
#include <optional>

#include "cli/init/plan.h"
#include "cli/init/project.h"

namespace reckon {

// `client` is the directory of the Python client, or empty for the binary's
// copy. Gives nothing if the project has no kopf handler.
std::optional<Plan> PlanKopfProject(const Project& project,
                                    const std::filesystem::path& client);

}  // namespace reckon

#endif  // RECKON_CLI_INIT_KOPF_PROJECT_H_
