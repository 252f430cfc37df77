// The faults that strike a process or its watches between two actions.

#ifndef RECKON_SIM_RUN_PROCESS_FAULTS_H_
#define RECKON_SIM_RUN_PROCESS_FAULTS_H_

#include <vector>

#include "sim/run/process_set.h"

namespace reckon::sim {

// Adds those that a real cluster could deal right after `last`.
void ListProcessFaults(const World& world, ProcessSet& processes,
                       const Action& last, std::vector<Choice>& faults);

// Carries out one of them.
void StrikeProcess(World& world, ProcessSet& processes, const Choice& fault);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_PROCESS_FAULTS_H_
