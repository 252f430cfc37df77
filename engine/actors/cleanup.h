// The actors that each finish one kind's deletion.

#ifndef RECKON_ENGINE_ACTORS_CLEANUP_H_
#define RECKON_ENGINE_ACTORS_CLEANUP_H_

#include "engine/actors/step.h"

namespace reckon {

// Empties a terminating namespace, reports what remains, and then releases it.
Step NextNamespaceCleanup(const ObjectKey& key, const ClusterView& cluster);

// The same for a definition and its objects.
Step NextDefinitionCleanup(const ObjectKey& key, const ClusterView& cluster);

// Releases a deleted claim that no Pod uses, or a volume that is not bound.
Step NextVolumeProtection(const ObjectKey& key, const ClusterView& cluster);

// Whether the Pod keeps a deleted claim of its namespace from going.
bool HoldsClaim(const Value& pod, const std::string& claim);

// The names of the claims that a Pod mounts.
std::vector<std::string> ClaimsOf(const Value& pod);

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_CLEANUP_H_
