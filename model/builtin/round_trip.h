// What decoding JSON into a Go struct and encoding it again does to it.

#ifndef RECKON_MODEL_BUILTIN_ROUND_TRIP_H_
#define RECKON_MODEL_BUILTIN_ROUND_TRIP_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "model/schema.h"
#include "model/value.h"

namespace reckon {

// Drops unknown fields and adds their paths to `unknown_fields`, drops or adds
// zero values as omitempty says, and makes quantities and times canonical. A
// wrong type is an error in Go's words.
//
// `canonical` is an earlier result, or null. Subtrees shared with it are
// skipped, and the result shares with `value` all that did not change.
absl::StatusOr<Value> RoundTrip(const Value& value, const Schema& schema,
                                const Value& canonical,
                                std::vector<std::string>* unknown_fields);

}  // namespace reckon

#endif  // RECKON_MODEL_BUILTIN_ROUND_TRIP_H_
