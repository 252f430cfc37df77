// Derives the variants of a scenario from its fault-free run.

#ifndef RECKON_SIM_VARIANTS_VARIANTS_H_
#define RECKON_SIM_VARIANTS_VARIANTS_H_

#include "sim/checks/baseline.h"
#include "sim/variants/variant.h"

namespace reckon::sim {

// The kinds take turns, and so do the parents. A scenario that is itself
// derived has none.
Variants DeriveVariants(const Baseline& baseline);

}  // namespace reckon::sim

#endif  // RECKON_SIM_VARIANTS_VARIANTS_H_
