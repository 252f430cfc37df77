// The objects that a simulated or fake cluster starts with.

#ifndef RECKON_SIM_CLIENT_SEED_H_
#define RECKON_SIM_CLIENT_SEED_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/actor_names.h"
#include "engine/engine.h"
#include "engine/manifests/load.h"
#include "engine/manifests/manifest.h"

namespace reckon::sim {

// The objects of manifests, or the first of their errors and repeated keys.
absl::StatusOr<std::vector<Value>> ObjectsOf(
    const std::vector<Manifest>& manifests);

struct SeedOptions {
  // Where the objects were read, for errors and notes.
  absl::Span<const Manifest> sources;
  // For a simulation: the built-in actors run at the end, and objects that need
  // a webhook are left for each run.
  bool simulated = false;
};

struct Seeded {
  // Not yet placed, since each needs a webhook, or a namespace or an owner that
  // does. They are in the order to place them.
  std::vector<Placement> deferred;
  // Skipped, since nothing defines their kinds.
  std::vector<Value> undefined;
  std::vector<std::string> notes;
};

// Places objects as they are, with their status and UIDs, by the rules of
// LoadManifests. The first refusal is an error that names the object.
absl::StatusOr<Seeded> SeedObjects(Engine& engine,
                                   absl::Span<const Value> objects,
                                   const SeedOptions& options = {});

// "app.yaml:12: cannot seed Pod default/a: " and the reason.
absl::Status CannotSeed(const Value& object, absl::string_view place,
                        absl::string_view why);

// The answer of an admission webhook that allows a request as it is.
Value AllowingReview(const Value& review);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CLIENT_SEED_H_
