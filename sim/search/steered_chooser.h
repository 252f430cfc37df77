// Combinations that follow a fault into the code that handles it.

#ifndef RECKON_SIM_SEARCH_STEERED_CHOOSER_H_
#define RECKON_SIM_SEARCH_STEERED_CHOOSER_H_

#include <cstdint>
#include <memory>

#include "sim/search/run_shape.h"

namespace reckon::sim {

// Makes a likely single fault, and then a few more choices: mostly at actions
// that the fault-free run never has, which are the controller's recovery. It
// learns nothing from other runs, so a seed means the same in any search.
// `shape` must have faults, and outlive the chooser.
std::unique_ptr<Chooser> NewSteeredChooser(uint64_t seed,
                                           const RunShape& shape);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_STEERED_CHOOSER_H_
