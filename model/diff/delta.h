// The structural difference between two values, as a write event holds it.

#ifndef RECKON_MODEL_DIFF_DELTA_H_
#define RECKON_MODEL_DIFF_DELTA_H_

#include "absl/status/statusor.h"
#include "model/json.h"
#include "model/value.h"

namespace reckon {

namespace proto {
class Write;
}

// How deep a stored object may nest. Field ownership mirrors an object below
// its metadata, so this leaves room above what a request may bring.
inline constexpr int kMaxStoredNesting = kMaxNesting + 16;

// Adds to `write` the edits that turn `from` into `to`: none if they are equal.
// Shared subtrees are skipped unread.
void AddDelta(const Value& from, const Value& to, proto::Write& write);

// Fails if an edit does not fit the value, or nests it too deep.
absl::StatusOr<Value> ApplyDelta(Value value, const proto::Write& write);

}  // namespace reckon

#endif  // RECKON_MODEL_DIFF_DELTA_H_
