// `reckon bisect`: finds when an expression first holds.

#ifndef RECKON_CLI_COMMANDS_BISECT_H_
#define RECKON_CLI_COMMANDS_BISECT_H_

#include "cli/arguments/command.h"

namespace reckon {

Command BisectCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_BISECT_H_
