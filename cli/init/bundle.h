// Source that the binary carries: the Go and Python clients of its own commit,
// and the generator of Go tests.

#ifndef RECKON_CLI_INIT_BUNDLE_H_
#define RECKON_CLI_INIT_BUNDLE_H_

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "cli/init/plan.h"

namespace reckon {

struct BundledFile {
  absl::string_view path;  // In reckon's repository.
  absl::string_view text;
};

// BUILD.bazel defines this.
absl::Span<const BundledFile> BundledFiles();

// Those under a directory such as "clients/go", by path from there.
Files BundledDirectory(absl::string_view directory);

}  // namespace reckon

#endif  // RECKON_CLI_INIT_BUNDLE_H_
