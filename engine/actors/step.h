// What the built-in actors share: they look at a cluster and name one request.

#ifndef RECKON_ENGINE_ACTORS_STEP_H_
#define RECKON_ENGINE_ACTORS_STEP_H_

#include <optional>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "engine/catalog.h"
#include "engine/request.h"
#include "engine/state.h"
#include "model/meta/propagation.h"

namespace reckon {

struct ClusterView {
  const State& state;
  const Catalog& catalog;
  absl::Time now;
};

// An actor's next request; nothing if it has no work on that object.
using Step = std::optional<Request>;

// These give nothing if the object's kind is not served. Each acts only on the
// very object that the actor saw.
Step DeleteStep(const ClusterView& cluster, absl::string_view storage,
                const Value& object, Propagation policy);
// A merge patch that turns the object into `wanted`.
Step PatchStep(const ClusterView& cluster, absl::string_view storage,
               const Value& object, const Value& wanted,
               absl::string_view subresource = "");
Step UpdateStep(const ClusterView& cluster, absl::string_view storage,
                const Value& wanted, absl::string_view subresource);
Step CreateStep(const ClusterView& cluster, absl::string_view storage,
                const Value& object);

// Sets an entry of status.conditions. Its transition time moves only if its
// status does. An empty reason or message is left out.
Value WithCondition(const Value& object, absl::string_view type, bool holds,
                    absl::string_view reason, absl::string_view message,
                    absl::Time now);

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_STEP_H_
