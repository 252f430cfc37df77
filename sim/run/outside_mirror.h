// Keeps what a driver's fake of an outside service holds as OutsideResource
// objects, so that the log and the checks cover it.

#ifndef RECKON_SIM_RUN_OUTSIDE_MIRROR_H_
#define RECKON_SIM_RUN_OUTSIDE_MIRROR_H_

#include "absl/strings/string_view.h"
#include "model/value.h"
#include "sim/run/world.h"

namespace reckon::sim {

// Creates, updates and deletes the service's objects until they match
// `resources`, which maps each ID to its attributes. An object has `service`,
// `attributes`, and the ID: as `id` if the reconciled object spells it out, or
// else as `inventedId`, which may rightly differ between runs.
void MirrorOutside(World& world, absl::string_view service,
                   const Value& resources, const Caller& author);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_OUTSIDE_MIRROR_H_
