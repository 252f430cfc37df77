// reckon show: one reconcile.

#ifndef RECKON_CLI_SHOW_H_
#define RECKON_CLI_SHOW_H_

#include "cli/command.h"

namespace reckon {

Command ShowCommand();

}  // namespace reckon

#endif  // RECKON_CLI_SHOW_H_
