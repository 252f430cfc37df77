// A scenario that only applies a project's samples.

#ifndef RECKON_CLI_INIT_SCENARIO_H_
#define RECKON_CLI_INIT_SCENARIO_H_

#include <string>

#include "cli/init/project.h"
#include "cli/init/samples.h"

namespace reckon {

// The text of a scenario in a directory two below the project's. It
// names the project's manifests if `with_files`.
std::string WriteScenario(const Project& project, const Samples& samples,
                          bool with_files);

}  // namespace reckon

#endif  // RECKON_CLI_INIT_SCENARIO_H_
