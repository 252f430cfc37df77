// `reckon blame`: tells who set each field.

#ifndef RECKON_CLI_COMMANDS_BLAME_H_
#define RECKON_CLI_COMMANDS_BLAME_H_

#include "cli/arguments/command.h"

namespace reckon {

Command BlameCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_BLAME_H_
