// The order in which manifests are loaded.

#ifndef RECKON_ENGINE_MANIFESTS_ORDER_H_
#define RECKON_ENGINE_MANIFESTS_ORDER_H_

#include <vector>

#include "absl/types/span.h"
#include "engine/manifests/manifest.h"

namespace reckon {

// Namespaces and CRDs go first, and owners before their dependents; the rest
// keep their order. For `webhooks_first`, see LoadOptions.
std::vector<const Manifest*> InLoadingOrder(
    absl::Span<const Manifest> manifests, bool webhooks_first);

}  // namespace reckon

#endif  // RECKON_ENGINE_MANIFESTS_ORDER_H_
