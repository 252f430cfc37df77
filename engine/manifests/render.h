// Rendering with kustomize's and Helm's own commands, which get no cluster.

#ifndef RECKON_ENGINE_MANIFESTS_RENDER_H_
#define RECKON_ENGINE_MANIFESTS_RENDER_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/manifests/source.h"

namespace reckon {

// Gives the YAML that a kustomize directory builds.
using Kustomizer =
    std::function<absl::StatusOr<std::string>(const std::string& directory)>;

// By `kustomize build`, or else `kubectl kustomize`.
absl::StatusOr<std::string> RunKustomize(const std::string& directory);

// By `helm template`, with the chart's CRDs and its hooks.
absl::StatusOr<std::string> RunHelm(const Source& chart);

}  // namespace reckon

#endif  // RECKON_ENGINE_MANIFESTS_RENDER_H_
