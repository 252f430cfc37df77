// Gives an object a new resourceVersion, and changes nothing else.

#ifndef RECKON_SIM_RUN_TOUCH_H_
#define RECKON_SIM_RUN_TOUCH_H_

#include "engine/request.h"
#include "model/object_key.h"
#include "sim/run/world.h"

namespace reckon::sim {

// Another client claims a field in managedFields and gives it up again, which
// leaves nothing that a controller could copy or act on. `place` has the
// object's path, and `key` is where it is stored.
void TouchObject(World& world, const Request& place, const ObjectKey& key);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_TOUCH_H_
