// `reckon envtest-assets`: fills a directory for KUBEBUILDER_ASSETS.

#ifndef RECKON_CLI_COMMANDS_ENVTEST_ASSETS_H_
#define RECKON_CLI_COMMANDS_ENVTEST_ASSETS_H_

#include "cli/arguments/command.h"

namespace reckon {

Command EnvtestAssetsCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_ENVTEST_ASSETS_H_
