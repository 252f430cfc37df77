// reckon export: a log as one file.

#ifndef RECKON_CLI_COMMANDS_EXPORT_H_
#define RECKON_CLI_COMMANDS_EXPORT_H_

#include "cli/arguments/command.h"

namespace reckon {

Command ExportCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_EXPORT_H_
