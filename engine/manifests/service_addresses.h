// Fitting the addresses of another cluster's Services into this one.

#ifndef RECKON_ENGINE_MANIFESTS_SERVICE_ADDRESSES_H_
#define RECKON_ENGINE_MANIFESTS_SERVICE_ADDRESSES_H_

#include <string>
#include <vector>

#include "engine/engine.h"
#include "model/value.h"

namespace reckon {

// Drops the addresses that this cluster cannot have, with a warning: those of
// the other IP family, and another one for the API server's own Service or
// range. Any other kind of object is returned as it is.
Value WithPossibleAddresses(const Engine& engine, const Kind& kind,
                            Value object, std::vector<std::string>& warnings);

// The ServiceCIDR to add so that a Service can keep its address; null if the
// object needs none.
Value RangeNeededBy(const Engine& engine, const Value& object);

}  // namespace reckon

#endif  // RECKON_ENGINE_MANIFESTS_SERVICE_ADDRESSES_H_
