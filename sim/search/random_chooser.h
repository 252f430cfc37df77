// Schedules drawn from a seed.

#ifndef RECKON_SIM_SEARCH_RANDOM_CHOOSER_H_
#define RECKON_SIM_SEARCH_RANDOM_CHOOSER_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/run/chooser.h"

namespace reckon::sim {

// What the plain run showed of a scenario.
struct RunShape {
  uint64_t length = 0;             // In actions.
  uint64_t steps = 0;              // The user's.
  std::vector<ChoiceKind> faults;  // That could strike somewhere.
};

// Each seed picks its own mix: a few faults, how soon the user's steps come,
// and an order, from scattered delays or from priorities (PCT). After a while
// it makes no more choices, so that the system must settle.
std::unique_ptr<Chooser> NewRandomChooser(uint64_t seed, const RunShape& shape);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_RANDOM_CHOOSER_H_
