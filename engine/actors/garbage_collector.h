// The garbage collector: it finishes deletions along owner references.

#ifndef RECKON_ENGINE_ACTORS_GARBAGE_COLLECTOR_H_
#define RECKON_ENGINE_ACTORS_GARBAGE_COLLECTOR_H_

#include <string>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/actors/step.h"
#include "model/base/persistent_map.h"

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

  // The index keeps these apart, so that a search passes over none.
  enum class Tie : char {
    kBlocking = 'a',
    kBlockingAndDeleting,
    kLoose,
    kLooseAndDeleting,
  };
  static constexpr Tie kAllTies[] = {Tie::kBlocking, Tie::kBlockingAndDeleting,
                                     Tie::kLoose, Tie::kLooseAndDeleting};

  static std::string IndexKey(const Value& reference, const Value& dependent,
                              const ObjectKey& key);
  void Reindex(const ObjectKey& key, const Value& before, const Value& after);
  bool HasDependents(absl::string_view uid) const;
  // The first dependent with one of the ties that `wanted` accepts, or null.
  const ObjectKey* FindDependent(
      const Value& owner, absl::Span<const Tie> ties,
      absl::FunctionRef<bool(const ObjectKey&)> wanted) const;
  Owner Classify(const Value& reference, const ObjectKey& dependent,
                 const ClusterView& cluster) const;
  Step NextForOwner(const ObjectKey& key, const Value& object,
                    const ClusterView& cluster) const;
  Step NextForDependent(const ObjectKey& key, const Value& object,
                        const ClusterView& cluster) const;

  // By the owner's UID, the tie and the dependent's key.
  PersistentMap<ObjectKey> dependents_;
  // The UIDs of deleted owners that still have dependents. Their kind may be
  // gone too, and then no look-up could tell.
  PersistentMap<std::monostate> deleted_owners_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_GARBAGE_COLLECTOR_H_
