// `reckon apply`: puts manifests into a log.

#ifndef RECKON_CLI_COMMANDS_APPLY_H_
#define RECKON_CLI_COMMANDS_APPLY_H_

#include <string>
#include <vector>

#include "cli/arguments/command.h"
#include "engine/manifests/apply.h"

namespace reckon {

Command ApplyCommand();

// For every command that takes -f. Paths that hold no object are an error. `ns`
// is for a chart that names none.
absl::StatusOr<std::vector<Manifest>> ReadSomeManifests(
    absl::Span<const std::string> paths, Release release,
    const std::string& ns = "");
// Prints what became of each manifest. Gives kRefused if any was.
Exit ReportApplied(absl::Span<const Applied> results);

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_APPLY_H_
