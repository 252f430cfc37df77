// The faults that strike a process or its watches between two actions.

#ifndef RECKON_SIM_RUN_PROCESS_FAULTS_H_
#define RECKON_SIM_RUN_PROCESS_FAULTS_H_

#include <vector>

#include "sim/run/process_set.h"

namespace reckon::sim {

// Adds those that a real cluster could deal right after `last`.
void ListProcessFaults(const World& world, ProcessSet& processes,
                       const Action& last, std::vector<Choice>& faults);

// Adds those that a program may meet as it first starts.
void ListStartFaults(const World& world, const Action& start,
                     const Program& program, std::vector<Choice>& faults);
// Sets one of those up.
void StrikeStart(World& world, ProcessSet& processes, const Choice& fault);

// Carries out one of ListProcessFaults.
void StrikeProcess(World& world, ProcessSet& processes, const Choice& fault);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_PROCESS_FAULTS_H_
