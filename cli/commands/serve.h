// `reckon serve`: the Kubernetes API of a log, over HTTPS.

#ifndef RECKON_CLI_COMMANDS_SERVE_H_
#define RECKON_CLI_COMMANDS_SERVE_H_

#include "cli/arguments/command.h"

namespace reckon {

Command ServeCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_SERVE_H_
