// Reads a command line and runs the command that it names.

#ifndef RECKON_CLI_ARGUMENTS_COMMAND_LINE_H_
#define RECKON_CLI_ARGUMENTS_COMMAND_LINE_H_

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "cli/arguments/command.h"

namespace reckon {

// A parameter of this name takes the words after "--", exactly as they are.
inline constexpr char kTrailingCommand[] = "COMMAND";

// A command whose only parameter has this name takes all its words, exactly as
// they are, for another program. Only a lone --help or -h is reckon's.
inline constexpr char kForeignArguments[] = "ARGS";

// `program` gives the name, summary and examples of the top-level help.
absl::StatusOr<Exit> RunCommandLine(const Command& program,
                                    absl::Span<const Command> commands,
                                    int argc, const char* const* argv);

}  // namespace reckon

#endif  // RECKON_CLI_ARGUMENTS_COMMAND_LINE_H_
