// reckon check.

#ifndef RECKON_CLI_COMMANDS_CHECK_H_
#define RECKON_CLI_COMMANDS_CHECK_H_

#include "cli/arguments/command.h"

namespace reckon {

Command CheckCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_CHECK_H_
