// Telling a mistyped kind from one that some other project defines.

#ifndef RECKON_ENGINE_MANIFESTS_UNKNOWN_KIND_H_
#define RECKON_ENGINE_MANIFESTS_UNKNOWN_KIND_H_

#include <string>

#include "engine/catalog.h"
#include "model/value.h"

namespace reckon {

struct UnknownKind {
  // `no matches for kind "Pud" in version "v1"; ` and what to do.
  std::string message;
  // No CRD could define it, or it is nearly a kind that the cluster has.
  bool is_mistake = false;
};

// For an object whose kind the catalog lacks.
UnknownKind ExplainUnknownKind(const Catalog& catalog, const Value& object);

}  // namespace reckon

#endif  // RECKON_ENGINE_MANIFESTS_UNKNOWN_KIND_H_
