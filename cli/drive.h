// `reckon drive`: the simulator, for a driver in another language.

#ifndef RECKON_CLI_DRIVE_H_
#define RECKON_CLI_DRIVE_H_

#include "cli/command.h"

namespace reckon {

Command DriveCommand();

}  // namespace reckon

#endif  // RECKON_CLI_DRIVE_H_
