#include "cli/arguments/release_flags.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/history/cluster_setup.h"
#include "log/open_log.h"
#include "model/base/check.h"

namespace reckon {

Parameter KubernetesVersionParameter() {
  return {.names = "--kubernetes-version",
          .help = absl::StrCat(
              "The Kubernetes version of a new log, from ",
              Release::All().front().version(), " to ", Release().version(),
              " (default: RECKON_KUBERNETES_VERSION, or the newest)"),
          .value_name = "VERSION"};
}

Parameter FeatureGatesParameter() {
  return {.names = "--feature-gates",
          .help =
              "The feature gates of a new log, as A=true,B=false (default: "
              "RECKON_FEATURE_GATES)",
          .value_name = "GATES",
          .takes = Parameter::Takes::kMany};
}

absl::StatusOr<Release> ReleaseOf(const Arguments& arguments) {
  const ReleaseChoice flags = {
      arguments.Get("--kubernetes-version"),
      absl::StrJoin(arguments.All("--feature-gates"), ",")};
  // If it cannot be read, opening it to write will say why.
  const auto log = OpenLogReadOnly(arguments.Get("LOG"));
  std::optional<Release> stored;
  if (log.ok() && (*log)->head() > 0) {
    RECKON_ASSIGN_OR_RETURN(const ClusterSetup setup, ReadSetup(**log));
    stored = setup.release;
  }
  const absl::StatusOr<Release> release =
      (stored ? ReleaseChoice{stored->version(), stored->switched_gates()}
              : ReleaseChoice::FromEnvironment())
          .OverriddenBy(flags)
          .Resolve();
  if (!release.ok()) return UsageError(release.status().message());
  if (!stored || stored == *release) return release;
  return absl::InvalidArgumentError(absl::StrCat(
      arguments.Get("LOG"), " is a cluster of Kubernetes ", stored->ToString(),
      ", and a log keeps its release; make a new one for ",
      release->ToString()));
}

}  // namespace reckon
