// Plays a scenario, releasing one action at a time.

#ifndef RECKON_SIM_RUN_SCHEDULER_H_
#define RECKON_SIM_RUN_SCHEDULER_H_

#include "sim/driver.h"
#include "sim/run/chooser.h"
#include "sim/run/world.h"

namespace reckon::sim {

// Takes the steps, lets the system settle, and probes it at rest. What happened
// is in the world's trace and log.
//
// In the plain order watch events come first, then all else in the order in
// which it became ready. Time jumps to the next timer once nothing is ready,
// and the user takes a step once the system has settled.
void Play(World& world, const Driver& driver, Chooser& chooser);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_SCHEDULER_H_
