// `reckon apply`: puts manifests into a log.

#ifndef RECKON_CLI_APPLY_H_
#define RECKON_CLI_APPLY_H_

#include "cli/command.h"

namespace reckon {

Command ApplyCommand();

}  // namespace reckon

#endif  // RECKON_CLI_APPLY_H_
