// reckon import.

#ifndef RECKON_CLI_COMMANDS_IMPORT_H_
#define RECKON_CLI_COMMANDS_IMPORT_H_

#include "cli/arguments/command.h"

namespace reckon {

Command ImportCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_IMPORT_H_
