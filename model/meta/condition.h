// Writing an entry of status.conditions.

#ifndef RECKON_MODEL_META_CONDITION_H_
#define RECKON_MODEL_META_CONDITION_H_

#include "absl/time/time.h"
#include "model/value.h"

namespace reckon {

// Puts `entry` in the place of the one of its type, or last. Its
// lastTransitionTime becomes `now` if that changes the status, and otherwise
// stays. Gives the object itself if nothing changes.
[[nodiscard]] Value WithConditionEntry(const Value& object, Value entry,
                                       absl::Time now);

}  // namespace reckon

#endif  // RECKON_MODEL_META_CONDITION_H_
