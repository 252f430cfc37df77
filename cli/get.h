// `reckon get`: prints objects as kubectl does.

#ifndef RECKON_CLI_GET_H_
#define RECKON_CLI_GET_H_

#include "cli/command.h"

namespace reckon {

Command GetCommand();

}  // namespace reckon

#endif  // RECKON_CLI_GET_H_
