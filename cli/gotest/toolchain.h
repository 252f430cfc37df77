// The Go toolchain that the go command would use.

#ifndef RECKON_CLI_GOTEST_TOOLCHAIN_H_
#define RECKON_CLI_GOTEST_TOOLCHAIN_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace reckon {

// The values that `go env` gives.
struct GoToolchain {
  std::string version;
  std::string root;
  std::string module_cache;
  std::string flags;
};

// Asks in `directory`, whose go.mod may make the go command switch toolchains.
absl::StatusOr<GoToolchain> FindGoToolchain(const std::string& directory);

// Runs a program, such as the go command. Its messages go to standard error.
absl::StatusOr<std::string> OutputOf(const std::vector<std::string>& words);

}  // namespace reckon

#endif  // RECKON_CLI_GOTEST_TOOLCHAIN_H_
