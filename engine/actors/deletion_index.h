// What holds up the deletion of a namespace, a CRD or a claim. It is kept up to
// date change by change, so that a clean-up step scans nothing.

#ifndef RECKON_ENGINE_ACTORS_DELETION_INDEX_H_
#define RECKON_ENGINE_ACTORS_DELETION_INDEX_H_

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/actors/step.h"
#include "model/base/persistent_map.h"

namespace reckon {

// Copying is O(1).
class DeletionIndex {
 public:
  // The objects of one resource in a namespace, or of a CRD.
  struct Contents {
    // Both are by State::PlaceOf.
    State::Collection all;
    State::Collection undeleted;  // Without a deletionTimestamp.
    std::map<std::string, int64_t> finalizers;
  };

  // `cluster` may be ahead of the change.
  void Observe(const Change& change, const ClusterView& cluster);

  // `ns` must be terminating; if it is empty, the CRD of `resource` must be.
  const Contents& ContentsOf(absl::string_view ns,
                             absl::string_view resource) const;

  bool IsClaimInUse(const ObjectKey& claim) const;

 private:
  void Recount(absl::string_view scope, const ObjectKey& key,
               const Value& object);
  void ObserveNamespace(const ObjectKey& key, const ClusterView& cluster);
  void ObserveDefinition(const ObjectKey& key, const State& state);
  void ObservePod(const Change& change);

  // The namespaces and CRDs that are being deleted, by ObjectKey::ToString.
  PersistentMap<std::monostate> terminating_;
  // By namespace, which is empty for a CRD's, and resource.
  PersistentMap<Contents> contents_;
  // By namespace, claim and Pod.
  PersistentMap<std::monostate> claim_holders_;
};

// Whether the Pod keeps a deleted claim of its namespace from going.
bool HoldsClaim(const Value& pod, const std::string& claim);

// The names of the claims that a Pod mounts.
std::vector<std::string> ClaimsOf(const Value& pod);

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_DELETION_INDEX_H_
