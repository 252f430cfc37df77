// The first write after which a CEL expression holds.

#ifndef RECKON_INSPECT_BISECT_H_
#define RECKON_INSPECT_BISECT_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/history/history.h"
#include "log/event_log.h"
#include "model/object_key.h"

namespace reckon {

struct BisectQuery {
  // Over `object` and `oldObject`, which a write leaves and found, or null; and
  // `objects`.
  std::string expression;
  // Which objects count, for all three.
  std::function<bool(const ObjectKey&)> admits = [](const ObjectKey&) {
    return true;
  };
  // What is there at this moment is tried first, as if written with no change.
  Moment from;
  uint64_t last_event = UINT64_MAX;
};

struct Bisection {
  // Where it first holds, and for which object, if it asks about one.
  std::optional<Position> first;
  ObjectKey key;
  // Whether that is the query's `from`, and not a write after it.
  bool from_the_start = false;
  // Where it stops holding again, if it does and is no matter of `oldObject`.
  std::optional<Position> until;
  // An expression that fails, as on a missing field, does not hold. This is the
  // last error, if it never once gave an answer.
  std::string error;
};

// Tries every write in order, since what holds may stop holding.
absl::StatusOr<Bisection> Bisect(const EventLog& log, const BisectQuery& query);

}  // namespace reckon

#endif  // RECKON_INSPECT_BISECT_H_
