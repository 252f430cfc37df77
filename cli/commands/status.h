// `reckon status`: prints each object's readiness.

#ifndef RECKON_CLI_COMMANDS_STATUS_H_
#define RECKON_CLI_COMMANDS_STATUS_H_

#include "cli/arguments/command.h"

namespace reckon {

Command StatusCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_STATUS_H_
