// Who deleted an object, and what led to that.

#ifndef RECKON_ENGINE_TIMELINE_WHY_DELETED_H_
#define RECKON_ENGINE_TIMELINE_WHY_DELETED_H_

#include <cstdint>
#include <optional>

#include "engine/timeline/inquiry.h"
#include "engine/timeline/lives.h"
#include "engine/timeline/reason.h"
#include "model/value.h"

namespace reckon {

// For a life that was deleted.
Reason ExplainDeletion(Inquiry& inquiry, const Life& life);

// What was wrong with one of a life's owner references just before the event,
// if anything.
std::optional<Reason> ExplainLostOwner(Inquiry& inquiry, const Life& life,
                                       const Value& reference, uint64_t event);

}  // namespace reckon

#endif  // RECKON_ENGINE_TIMELINE_WHY_DELETED_H_
