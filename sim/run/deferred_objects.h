// Placing the initial objects that need a program's webhooks.

#ifndef RECKON_SIM_RUN_DEFERRED_OBJECTS_H_
#define RECKON_SIM_RUN_DEFERRED_OBJECTS_H_

#include "absl/functional/function_ref.h"
#include "sim/run/world.h"

namespace reckon::sim {

// Creates the stage's deferred objects as a user would, before any controller
// starts. One from a dump is only converted. A refusal ends the run with an
// error. `stop_programs` ends the processes that webhook calls have started.
void PlaceDeferredObjects(World& world,
                          absl::FunctionRef<void()> stop_programs);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_DEFERRED_OBJECTS_H_
