// `reckon get`: prints objects as kubectl does.

#ifndef RECKON_CLI_COMMANDS_GET_H_
#define RECKON_CLI_COMMANDS_GET_H_

#include "cli/arguments/command.h"

namespace reckon {

Command GetCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_GET_H_
