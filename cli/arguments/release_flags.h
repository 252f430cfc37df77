// --kubernetes-version and --feature-gates, for the commands that may make a
// log.

#ifndef RECKON_CLI_ARGUMENTS_RELEASE_FLAGS_H_
#define RECKON_CLI_ARGUMENTS_RELEASE_FLAGS_H_

#include "absl/status/statusor.h"
#include "cli/arguments/command.h"
#include "model/builtin/release.h"

namespace reckon {

Parameter KubernetesVersionParameter();
Parameter FeatureGatesParameter();

// That of LOG if it exists, which the flags must then agree with. Otherwise
// what the flags or the environment ask for.
absl::StatusOr<Release> ReleaseOf(const Arguments& arguments);

}  // namespace reckon

#endif  // RECKON_CLI_ARGUMENTS_RELEASE_FLAGS_H_
