// `reckon verify`: replays a log and prints its digests.

#ifndef RECKON_CLI_COMMANDS_VERIFY_H_
#define RECKON_CLI_COMMANDS_VERIFY_H_

#include "cli/arguments/command.h"

namespace reckon {

Command VerifyCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_VERIFY_H_
