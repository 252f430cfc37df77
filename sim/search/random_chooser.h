// Schedules drawn from a seed.

#ifndef RECKON_SIM_SEARCH_RANDOM_CHOOSER_H_
#define RECKON_SIM_SEARCH_RANDOM_CHOOSER_H_

#include <cstdint>
#include <memory>

#include "sim/search/run_shape.h"

namespace reckon::sim {

// Each seed picks its own mix: a few faults, how soon the user's steps come,
// and an order, from scattered delays or from priorities (PCT). After a while
// it makes no more choices, so that the system must settle. `shape` must have
// faults, and outlive the chooser.
std::unique_ptr<Chooser> NewRandomChooser(uint64_t seed, const RunShape& shape);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_RANDOM_CHOOSER_H_
