// What may come next on a command line.

#ifndef RECKON_CLI_ARGUMENTS_CANDIDATES_H_
#define RECKON_CLI_ARGUMENTS_CANDIDATES_H_

#include <map>
#include <string>

#include "absl/types/span.h"
#include "cli/arguments/command.h"

namespace reckon {

struct Candidates {
  // Whether the shell should offer paths.
  bool files = false;
  // Each word with what it means, or with nothing.
  std::map<std::string, std::string> words;
};

// `words` follow the name of the program, and the last is being typed. Names
// come from the log on the line; one that does not open gives none.
Candidates CandidatesFor(absl::Span<const Command> commands,
                         absl::Span<const std::string> words);

}  // namespace reckon

#endif  // RECKON_CLI_ARGUMENTS_CANDIDATES_H_
