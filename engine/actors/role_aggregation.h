// The actor that gives an aggregated ClusterRole the rules of those it selects.

#ifndef RECKON_ENGINE_ACTORS_ROLE_AGGREGATION_H_
#define RECKON_ENGINE_ACTORS_ROLE_AGGREGATION_H_

#include <vector>

#include "engine/actors/step.h"

namespace reckon {

inline constexpr char kClusterRoles[] =
    "clusterroles.rbac.authorization.k8s.io";

// The roles whose rules may follow from this change to a ClusterRole. `state`
// may be ahead of it.
std::vector<ObjectKey> RolesToAggregate(const Change& change,
                                        const State& state);

Step NextRoleAggregation(const ObjectKey& key, const ClusterView& cluster);

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_ROLE_AGGREGATION_H_
