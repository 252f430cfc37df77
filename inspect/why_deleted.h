// Who deleted an object, and what led to that.

#ifndef RECKON_INSPECT_WHY_DELETED_H_
#define RECKON_INSPECT_WHY_DELETED_H_

#include <cstdint>
#include <optional>

#include "inspect/inquiry.h"
#include "inspect/object_lifetimes.h"
#include "inspect/reason.h"
#include "model/value.h"

namespace reckon {

// For a life that was deleted.
Reason ExplainDeletion(Inquiry& inquiry, const Lifetime& life);

// What was wrong with one of a life's owner references just before the event,
// if anything.
std::optional<Reason> ExplainLostOwner(Inquiry& inquiry, const Lifetime& life,
                                       const Value& reference, uint64_t event);

}  // namespace reckon

#endif  // RECKON_INSPECT_WHY_DELETED_H_
