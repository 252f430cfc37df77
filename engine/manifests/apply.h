// Applying manifests to a cluster, as `kubectl apply` does.

#ifndef RECKON_ENGINE_MANIFESTS_APPLY_H_
#define RECKON_ENGINE_MANIFESTS_APPLY_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/actor_names.h"
#include "engine/engine.h"
#include "engine/manifests/load.h"
#include "engine/manifests/manifest.h"

namespace reckon {

struct ApplyOptions {
  // In the log, and as the field manager.
  std::string actor = kApplyActor;
  std::string ns;  // See LoadOptions.
  WebhookCaller* webhooks = nullptr;
};

// Loads them by server-side apply, with force and strict field validation. An
// object that was dumped from another cluster loses that cluster's UID,
// resourceVersion and managedFields. See LoadManifests for the rest.
absl::StatusOr<std::vector<Applied>> ApplyManifests(
    Engine& engine, absl::Span<const Manifest> manifests,
    const ApplyOptions& options = {});

}  // namespace reckon

#endif  // RECKON_ENGINE_MANIFESTS_APPLY_H_
