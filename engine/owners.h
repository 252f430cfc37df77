// Where an owner reference points.

#ifndef RECKON_ENGINE_OWNERS_H_
#define RECKON_ENGINE_OWNERS_H_

#include <optional>

#include "engine/catalog.h"
#include "model/object_key.h"
#include "model/value.h"

namespace reckon {

// Null if the catalog has no such kind.
const Kind* OwnerKind(const Value& reference, const Catalog& catalog);

// Nothing for an unknown kind, or for a namespaced owner of a cluster-scoped
// object. Such references are never acted on.
std::optional<ObjectKey> OwnerKey(const Value& reference,
                                  const ObjectKey& dependent,
                                  const Catalog& catalog);

}  // namespace reckon

#endif  // RECKON_ENGINE_OWNERS_H_
