// `reckon ui` and `reckon report`: a log in the browser, served or as one file.

#ifndef RECKON_CLI_COMMANDS_UI_H_
#define RECKON_CLI_COMMANDS_UI_H_

#include "cli/arguments/command.h"

namespace reckon {

Command UiCommand();
Command ReportCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_UI_H_
