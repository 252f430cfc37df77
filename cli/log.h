// `reckon log`: prints the timeline.

#ifndef RECKON_CLI_LOG_H_
#define RECKON_CLI_LOG_H_

#include "cli/command.h"

namespace reckon {

Command LogCommand();

}  // namespace reckon

#endif  // RECKON_CLI_LOG_H_
