// Reading manifests from disk: the only file I/O under engine/.

#ifndef RECKON_ENGINE_MANIFESTS_FILES_H_
#define RECKON_ENGINE_MANIFESTS_FILES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/manifests/manifest.h"

namespace reckon {

// The bytes of a file, or of standard input for "-". An error is only the
// cause, without the path.
absl::StatusOr<std::string> ReadInput(const std::string& path);

// Reads files, "-", and directories. A directory gives its .yaml, .yml and
// .json files at any depth, in order of name, leaving out hidden entries. What
// cannot be read becomes a Manifest with an error.
std::vector<Manifest> ReadManifests(absl::Span<const std::string> paths);

}  // namespace reckon

#endif  // RECKON_ENGINE_MANIFESTS_FILES_H_
