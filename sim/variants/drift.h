// The variants in which someone changes or deletes a child.

#ifndef RECKON_SIM_VARIANTS_DRIFT_H_
#define RECKON_SIM_VARIANTS_DRIFT_H_

#include <vector>

#include "sim/variants/parents.h"
#include "sim/variants/variant.h"

namespace reckon::sim {

// Each ends by deleting the parent, which must still go.
std::vector<Variant> DriftVariants(const Baseline& baseline,
                                   const Parent& parent);

}  // namespace reckon::sim

#endif  // RECKON_SIM_VARIANTS_DRIFT_H_
