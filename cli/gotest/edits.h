// What the overlay changes in Go's standard library. The files in added/ hold
// the logic, and short edits call it from Go's own files.

#ifndef RECKON_CLI_GOTEST_EDITS_H_
#define RECKON_CLI_GOTEST_EDITS_H_

#include <functional>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace reckon {

// Texts by their path under GOROOT/src.
using GoSources = std::map<std::string, std::string>;

// The edited and the added files for a toolchain, whose GOVERSION is `version`.
// `read` gives one of its files. Each line keeps its number, so that stack
// traces and debuggers agree with the toolchain's own files.
//
// InvalidArgument, naming the toolchain, if the edits are not known to fit it.
absl::StatusOr<GoSources> EditGoSources(
    absl::string_view version,
    const std::function<absl::StatusOr<std::string>(absl::string_view path)>&
        read);

}  // namespace reckon

#endif  // RECKON_CLI_GOTEST_EDITS_H_
