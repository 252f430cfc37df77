// The garbage collector: it finishes deletions along owner references.

#ifndef RECKON_ENGINE_ACTORS_GARBAGE_COLLECTOR_H_
#define RECKON_ENGINE_ACTORS_GARBAGE_COLLECTOR_H_

#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/actors/step.h"
#include "model/persistent_map.h"

namespace reckon {

// Copying is O(1).
class GarbageCollector {
 public:
  using Wake = absl::FunctionRef<void(const ObjectKey&)>;

  // Follows a change, and names the objects that may now need a step.
  void Observe(const Change& change, const Catalog& catalog, Wake wake);

  Step Next(const ObjectKey& key, const ClusterView& cluster) const;

 private:
  enum class Owner { kPresent, kGone, kWaiting, kUnknown };

  void Reindex(const ObjectKey& key, const Value& before, const Value& after);
  bool HasDependents(absl::string_view uid) const;
  // The first dependent of the object that `wanted` accepts, given the
  // dependent and its reference; null if there is none.
  const ObjectKey* FindDependent(
      const Value& owner, const State& state,
      absl::FunctionRef<bool(const Value&, const Value&)> wanted) const;
  Owner Classify(const Value& reference, const ObjectKey& dependent,
                 const ClusterView& cluster) const;
  Step NextForOwner(const ObjectKey& key, const Value& object,
                    const ClusterView& cluster) const;
  Step NextForDependent(const ObjectKey& key, const Value& object,
                        const ClusterView& cluster) const;

  // By the owner's UID, then the dependent's key.
  PersistentMap<ObjectKey> dependents_;
  // The UIDs of deleted owners that still have dependents. Their kind may be
  // gone too, and then no look-up could tell.
  PersistentMap<std::monostate> deleted_owners_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_GARBAGE_COLLECTOR_H_
