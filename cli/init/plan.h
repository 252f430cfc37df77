// What `reckon init` will write. Nothing is written until all of it is known.

#ifndef RECKON_CLI_INIT_PLAN_H_
#define RECKON_CLI_INIT_PLAN_H_

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace reckon {

// Text by path, from the project's directory.
using Files = std::map<std::string, std::string>;

struct Plan {
  // Each is written only if nothing has its path.
  Files files;
  // The same for a copy of a client, which is too many files to name.
  Files client;
  std::string client_directory;
  // The next text of go.mod and go.sum.
  Files edits;
  std::vector<std::string> notes;
  // What to type next, in the project's directory.
  std::vector<std::string> commands;
};

// Starts the comment on each thing that the user must settle.
inline constexpr absl::string_view kMark = "TODO(reckon): ";

// A line of YAML or Python that marks `text`, which may be the user's.
std::string MarkLine(absl::string_view text);

// Writes the file whole or not at all. Unless told to `replace` it, the error
// is AlreadyExists if anything has the path.
absl::Status WriteFile(const std::filesystem::path& path,
                       absl::string_view text, bool replace = false);

// Leaves alone those that exist.
absl::Status WriteFiles(const std::filesystem::path& directory,
                        const Files& files);

}  // namespace reckon

#endif  // RECKON_CLI_INIT_PLAN_H_
