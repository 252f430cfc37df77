// reckon scenario.

#ifndef RECKON_CLI_COMMANDS_SCENARIO_H_
#define RECKON_CLI_COMMANDS_SCENARIO_H_

#include "cli/arguments/command.h"

namespace reckon {

Command ScenarioCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_SCENARIO_H_
