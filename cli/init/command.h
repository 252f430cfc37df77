// `reckon init`: writes a simulation test from a project's own files.

#ifndef RECKON_CLI_INIT_COMMAND_H_
#define RECKON_CLI_INIT_COMMAND_H_

#include "cli/arguments/command.h"

namespace reckon {

Command InitCommand();

}  // namespace reckon

#endif  // RECKON_CLI_INIT_COMMAND_H_
