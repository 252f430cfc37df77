// `reckon diff`: compares two moments.

#ifndef RECKON_CLI_COMMANDS_DIFF_H_
#define RECKON_CLI_COMMANDS_DIFF_H_

#include "cli/arguments/command.h"

namespace reckon {

Command DiffCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_DIFF_H_
