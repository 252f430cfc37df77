// The requests that one step makes.

#ifndef RECKON_SIM_RUN_STEP_REQUESTS_H_
#define RECKON_SIM_RUN_STEP_REQUESTS_H_

#include <vector>

#include "model/api_status.h"
#include "sim/run/world.h"

namespace reckon::sim {

// The keys of the objects that it would meet now, whether or not they exist.
// Empty if its kind is not served, or its selector matches nothing.
std::vector<ObjectKey> TargetsOf(const World& world, const Step& step);

// Makes them all, and gives the first refusal.
ApiStatus SendStep(World& world, const Step& step);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_STEP_REQUESTS_H_
