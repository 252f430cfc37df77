// Applying manifests to a cluster, in whatever order they were written.

#ifndef RECKON_ENGINE_MANIFESTS_APPLY_H_
#define RECKON_ENGINE_MANIFESTS_APPLY_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/actor_names.h"
#include "engine/engine.h"
#include "engine/manifests/manifest.h"

namespace reckon {

struct ApplyOptions {
  // In the log, and as the field manager.
  std::string actor = kApplyActor;
  // For objects that name none; "default" if empty. If it is given, an object
  // that names another is refused.
  std::string ns;
  WebhookCaller* webhooks = nullptr;
};

struct Applied {
  enum class Outcome { kCreated, kConfigured, kUnchanged, kRefused };

  bool ok() const { return outcome != Outcome::kRefused; }
  // "deployment.apps/web created", or "app.yaml:12: " and the cause.
  std::string ToString() const;

  Outcome outcome = Outcome::kRefused;
  std::string place;  // Manifest::Place.
  std::string name;   // As kubectl prints it; empty if the kind is unknown.
  std::string error;
  std::vector<std::string> warnings;  // Each starts with its place.
};

// Server-side apply, with force and strict field validation. Namespaces and
// definitions go first, and owners before their dependents. An object that was
// exported from another cluster loses that cluster's UID, resourceVersion and
// managedFields, and references to owners among `manifests` follow them.
//
// Gives one result for each manifest, in the order applied. A refusal does not
// stop the rest; an error is the log's. The cluster is settled afterwards.
absl::StatusOr<std::vector<Applied>> ApplyManifests(
    Engine& engine, absl::Span<const Manifest> manifests,
    const ApplyOptions& options = {});

// As kubectl names an object: "deployment.apps/web".
std::string TypedName(const Kind& kind, absl::string_view name);

}  // namespace reckon

#endif  // RECKON_ENGINE_MANIFESTS_APPLY_H_
