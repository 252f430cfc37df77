// What a project's other tests find around them under `reckon test`.

#ifndef RECKON_CLI_GOTEST_SURROUNDINGS_H_
#define RECKON_CLI_GOTEST_SURROUNDINGS_H_

#include <filesystem>

#include "absl/status/status.h"

namespace reckon {

// Sets this process's variables so that a test finds no real cluster, and so
// that envtest finds `binary` as its programs unless the user has named others.
absl::Status KeepFromRealClusters(const std::filesystem::path& binary);

}  // namespace reckon

#endif  // RECKON_CLI_GOTEST_SURROUNDINGS_H_
