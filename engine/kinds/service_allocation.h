// A Service's addresses and node ports. What is taken is what the cluster's
// other Services hold, so there is no allocator to keep in step with the log.

#ifndef RECKON_ENGINE_KINDS_SERVICE_ALLOCATION_H_
#define RECKON_ENGINE_KINDS_SERVICE_ALLOCATION_H_

#include <vector>

#include "engine/kind.h"
#include "engine/kinds/addresses.h"
#include "engine/kinds/field.h"

namespace reckon {

// The storage of ServiceCIDRs.
inline constexpr char kServiceRanges[] = "servicecidrs.networking.k8s.io";

// On the ServiceCIDR "kubernetes": its range was asked for, and so is not
// widened even if it equals the default.
inline constexpr char kExactRangeAnnotation[] = "reckon/exact-range";

// Where Services get their addresses, in the order of use: the configured range
// and then those of ServiceCIDRs. The default range has room for only 254, so
// the rest of its /16 comes last. Empty if the configured range is no CIDR.
std::vector<IpRange> ServiceRanges(const State& state,
                                   const Settings& settings);

// Keeps what an update leaves out, allocates what is missing, and drops what
// only the Service's former type needed.
ApiStatus AllocateService(Mutation& mutation);

// Of a Service's spec.
void ValidateClusterIps(Field spec);
bool NeedsHealthCheckPort(const Value& spec);
bool IsExternallyAccessible(const Value& spec);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_SERVICE_ALLOCATION_H_
