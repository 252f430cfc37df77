// `reckon go-overlay` and `reckon test`: Go tests whose runs replay exactly.

#ifndef RECKON_CLI_GOTEST_COMMANDS_H_
#define RECKON_CLI_GOTEST_COMMANDS_H_

#include "cli/arguments/command.h"

namespace reckon {

Command GoOverlayCommand();
Command GoTestCommand();

}  // namespace reckon

#endif  // RECKON_CLI_GOTEST_COMMANDS_H_
