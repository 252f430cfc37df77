// `reckon why`: explains what holds an object, or what became of it.

#ifndef RECKON_CLI_COMMANDS_WHY_H_
#define RECKON_CLI_COMMANDS_WHY_H_

#include "cli/arguments/command.h"

namespace reckon {

Command WhyCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_WHY_H_
