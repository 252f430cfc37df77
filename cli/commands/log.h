// `reckon log`: prints the timeline.

#ifndef RECKON_CLI_COMMANDS_LOG_H_
#define RECKON_CLI_COMMANDS_LOG_H_

#include "cli/arguments/command.h"

namespace reckon {

Command LogCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_LOG_H_
