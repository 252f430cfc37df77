// `reckon merge`: makes one report of those of a search's shards.

#ifndef RECKON_CLI_COMMANDS_MERGE_H_
#define RECKON_CLI_COMMANDS_MERGE_H_

#include "cli/arguments/command.h"

namespace reckon {

Command MergeCommand();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_MERGE_H_
