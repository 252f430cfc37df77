// The objects that a simulated or fake cluster starts with.

#ifndef RECKON_SIM_CLIENT_SEED_H_
#define RECKON_SIM_CLIENT_SEED_H_

#include <vector>

#include "absl/status/statusor.h"
#include "engine/engine.h"
#include "engine/manifests/manifest.h"

namespace reckon::sim {

// The objects of manifests, or the first of their errors and repeated keys.
absl::StatusOr<std::vector<Value>> ObjectsOf(
    const std::vector<Manifest>& manifests);

// Places objects as they are, with their status and UIDs, definitions and
// namespaces first. Namespaces that they only mention are made. An error names
// the object, and its place if it is of one of `sources`.
absl::Status SeedObjects(Engine& engine, std::vector<Value> objects,
                         absl::Span<const Manifest> sources = {});

}  // namespace reckon::sim

#endif  // RECKON_SIM_CLIENT_SEED_H_
