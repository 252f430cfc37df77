// The single faults of a run, in the order in which a search tries them.

#ifndef RECKON_SIM_SEARCH_SINGLE_FAULTS_H_
#define RECKON_SIM_SEARCH_SINGLE_FAULTS_H_

#include <cstddef>
#include <vector>

#include "sim/run/trace.h"
#include "sim/scenario.h"
#include "sim/search/surveyor.h"

namespace reckon::sim {

struct SingleFault {
  // The fault, and any second choice that only makes it last.
  std::vector<Choice> choices;
  // How many steps the user has taken by then, and how many actions have come.
  size_t steps = 0;
  size_t position = 0;
};

// Faults are of one class if they are of one kind, in one step, and strike one
// actor's requests with one verb and resource. The order takes the classes in
// turn, and those that are likeliest to matter most often. Within a class it
// takes the first, the last, the middle and so on. So any prefix is spread over
// the whole run. Faults that only repeat another's effect are left out.
std::vector<SingleFault> RankSingleFaults(
    const Scenario& scenario, const Trace& trace,
    const std::vector<SurveyedAction>& actions);

// Roughly how many faults of the likeliest kinds are worth one of this kind.
int CostOf(ChoiceKind kind);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_SINGLE_FAULTS_H_
