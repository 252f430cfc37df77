// Plays a scenario, releasing one action at a time.

#ifndef RECKON_SIM_RUN_SCHEDULER_H_
#define RECKON_SIM_RUN_SCHEDULER_H_

#include "sim/driver.h"
#include "sim/run/chooser.h"
#include "sim/run/world.h"

namespace reckon::sim {

// Takes the steps, lets the system settle, and probes it at rest. What happened
// is in the world's log.
//
// In the fault-free order watch events come first, then all else in the order
// in which it became ready. Time jumps to the next timer once nothing is ready,
// and the user takes a step once the system has settled.
//
// Whatever the chooser picks, these hold, and are checked in every build:
//  - Only a ready action is released, and only a legal fault strikes.
//  - An action is overtaken only while it may wait.
//  - Every answer and event is delivered before the system counts as at rest.
//  - The probes meet no choice.
void Play(World& world, const Driver& driver, Chooser& chooser);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_SCHEDULER_H_
