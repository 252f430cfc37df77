// The documents that tell a client what a cluster serves.

#ifndef RECKON_ENGINE_VIEWS_DISCOVERY_H_
#define RECKON_ENGINE_VIEWS_DISCOVERY_H_

#include <optional>

#include "absl/strings/string_view.h"
#include "engine/catalog.h"
#include "model/value.h"

namespace reckon {

// The answer at /api, /api/v1, /apis, /apis/GROUP or /apis/GROUP/VERSION, with
// or without a closing slash; nothing for any other path. The answer at /api
// lacks serverAddressByClientCIDRs, which only a server knows.
std::optional<Value> Discover(const Catalog& catalog, absl::string_view path);

// The apidiscovery.k8s.io/v2 form of /api if `core`, else of /apis.
Value DiscoverAggregated(const Catalog& catalog, bool core);

// The answer at /version.
Value VersionInfo(Release release);

}  // namespace reckon

#endif  // RECKON_ENGINE_VIEWS_DISCOVERY_H_
