// The actors that each finish one kind's deletion.

#ifndef RECKON_ENGINE_ACTORS_CLEANUP_H_
#define RECKON_ENGINE_ACTORS_CLEANUP_H_

#include "engine/actors/deletion_index.h"
#include "engine/actors/step.h"

namespace reckon {

// Empties a terminating namespace, reports what remains, and then releases it.
Step NextNamespaceCleanup(const ObjectKey& key, const ClusterView& cluster,
                          const DeletionIndex& index);

// The same for a definition and its objects.
Step NextDefinitionCleanup(const ObjectKey& key, const ClusterView& cluster,
                           const DeletionIndex& index);

// Releases a deleted claim that no Pod uses, or a volume that is not bound.
Step NextVolumeProtection(const ObjectKey& key, const ClusterView& cluster,
                          const DeletionIndex& index);

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_CLEANUP_H_
