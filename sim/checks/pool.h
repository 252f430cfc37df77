// Tells values that a controller hands out from a pool, such as addresses or
// ordinals. Who gets which rightly depends on who asks first.

#ifndef RECKON_SIM_CHECKS_POOL_H_
#define RECKON_SIM_CHECKS_POOL_H_

#include <vector>

#include "sim/checks/comparison.h"

namespace reckon::sim {

// For each difference, whether it only gives a holder another value of a pool.
// It does if either run's value has had another holder in the other run, no two
// ever hold one value, and the user did not ask for it.
std::vector<bool> FromPool(const Comparison& runs,
                           const std::vector<StateDifference>& differences);

// Whether the field may come from a sequence that skips a value after a
// failure: each object of the kind gets its own value there, once, that the
// user did not ask for.
bool MayBeFromSequence(const Comparison& runs,
                       const StateDifference& difference);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_POOL_H_
