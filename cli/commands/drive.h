// `reckon drive`: the simulator, for a driver in another language.

#ifndef RECKON_CLI_COMMANDS_DRIVE_H_
#define RECKON_CLI_COMMANDS_DRIVE_H_

#include "cli/arguments/command.h"

namespace reckon {

Command DriveCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_DRIVE_H_
