// Files for the go command's -overlay flag, kept in the user's cache.

#ifndef RECKON_CLI_GOTEST_OVERLAY_H_
#define RECKON_CLI_GOTEST_OVERLAY_H_

#include <string>

#include "absl/status/statusor.h"
#include "cli/gotest/toolchain.h"

namespace reckon {

struct GoOverlay {
  std::string path;
  // Go refuses to overlay files in its module cache. For a toolchain there,
  // this is a link to it, which must be the GOROOT. Otherwise it is empty.
  std::string linked_root;
};

// Makes the overlay, or mends it. Any number of processes may do so at once.
absl::StatusOr<GoOverlay> MakeGoOverlay(const GoToolchain& toolchain);

// The path of an overlay with the replacements of both. Relative paths, and
// `theirs` itself, start from `directory`, where the go command will run.
absl::StatusOr<std::string> MergeGoOverlays(const GoOverlay& ours,
                                            const std::string& theirs,
                                            const std::string& directory);

}  // namespace reckon

#endif  // RECKON_CLI_GOTEST_OVERLAY_H_
