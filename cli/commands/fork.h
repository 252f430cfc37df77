// reckon fork: a new log that starts as another does.

#ifndef RECKON_CLI_COMMANDS_FORK_H_
#define RECKON_CLI_COMMANDS_FORK_H_

#include "cli/arguments/command.h"

namespace reckon {

Command ForkCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_FORK_H_
