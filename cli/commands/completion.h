// reckon completion: the scripts through which shells ask what may follow.

#ifndef RECKON_CLI_COMMANDS_COMPLETION_H_
#define RECKON_CLI_COMMANDS_COMPLETION_H_

#include <string>

#include "absl/types/span.h"
#include "cli/arguments/command.h"

namespace reckon {

Command CompletionCommand();

// The scripts call "reckon __complete WORD...", with the word being typed last.
inline constexpr char kCompleteWord[] = "__complete";

// Prints "files" or "words", and then a line for each candidate: the word, and
// perhaps a space and what it means.
void PrintCompletions(absl::Span<const Command> commands,
                      absl::Span<const std::string> words);

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_COMPLETION_H_
