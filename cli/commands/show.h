// reckon show: one reconcile.

#ifndef RECKON_CLI_COMMANDS_SHOW_H_
#define RECKON_CLI_COMMANDS_SHOW_H_

#include "cli/arguments/command.h"

namespace reckon {

Command ShowCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_SHOW_H_
