// Reads a command line and runs the command that it names.

#ifndef RECKON_CLI_COMMAND_LINE_H_
#define RECKON_CLI_COMMAND_LINE_H_

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "cli/command.h"

namespace reckon {

// `program` gives the name, summary and examples of the top-level help.
absl::StatusOr<Exit> RunCommandLine(const Command& program,
                                    absl::Span<const Command> commands,
                                    int argc, const char* const* argv);

}  // namespace reckon

#endif  // RECKON_CLI_COMMAND_LINE_H_
