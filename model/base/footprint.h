// How large values are, for the limits on objects and on memory.

#ifndef RECKON_MODEL_BASE_FOOTPRINT_H_
#define RECKON_MODEL_BASE_FOOTPRINT_H_

#include <cstddef>

#include "model/value.h"

namespace reckon {

// The length of its JSON, without escapes and with one byte for each number,
// boolean or null.
size_t TextBytes(const Value& value);

// About how much memory `value` takes besides what it shares with `base`, of
// which it is an edit. Shared subtrees are skipped unread.
size_t MemoryBeyond(const Value& value, const Value& base);

}  // namespace reckon

#endif  // RECKON_MODEL_BASE_FOOTPRINT_H_
