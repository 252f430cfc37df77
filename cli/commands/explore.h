// `reckon explore` and `reckon replay`: any process under the simulator.

#ifndef RECKON_CLI_COMMANDS_EXPLORE_H_
#define RECKON_CLI_COMMANDS_EXPLORE_H_

#include "cli/arguments/command.h"

namespace reckon {

Command ExploreCommand();
Command ReplayCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_EXPLORE_H_
