// The variants that delete objects, or make them again.

#ifndef RECKON_SIM_VARIANTS_LIFECYCLE_H_
#define RECKON_SIM_VARIANTS_LIFECYCLE_H_

#include <vector>

#include "sim/variants/parents.h"
#include "sim/variants/variant.h"

namespace reckon::sim {

// Of the kinds delete, recreate, namespace, input and second-parent.
std::vector<Variant> LifecycleVariants(const Parent& parent);

}  // namespace reckon::sim

#endif  // RECKON_SIM_VARIANTS_LIFECYCLE_H_
