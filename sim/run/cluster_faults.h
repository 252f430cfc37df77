// The faults that strike the Pods of the workload models.

#ifndef RECKON_SIM_RUN_CLUSTER_FAULTS_H_
#define RECKON_SIM_RUN_CLUSTER_FAULTS_H_

#include <vector>

#include "sim/run/world.h"

namespace reckon::sim {

// Adds those that a real cluster could deal right after `last`.
void ListClusterFaults(const World& world, const Action& last,
                       std::vector<Choice>& faults);

// Carries out one of them.
void StrikeCluster(World& world, const Choice& fault);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_CLUSTER_FAULTS_H_
