// Tells a controller that acts on a schedule from one that never stops.

#ifndef RECKON_SIM_SEARCH_SCHEDULE_DETECTION_H_
#define RECKON_SIM_SEARCH_SCHEDULE_DETECTION_H_

#include "sim/run/trace.h"

namespace reckon::sim {

// These look at the end of a run that had many cycles.

// Whether some object is larger after each of its last changes.
bool KeepsGrowing(const Trace& trace);
// Whether two controllers keep changing one field.
bool KeepsFighting(const Trace& trace);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_SCHEDULE_DETECTION_H_
