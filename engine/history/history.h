// Reading a log as a cluster at any of its positions.

#ifndef RECKON_ENGINE_HISTORY_HISTORY_H_
#define RECKON_ENGINE_HISTORY_HISTORY_H_

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/state.h"
#include "log/event_log.h"

namespace reckon {

// The fold of a log up to an event.
struct Moment {
  Position position() const { return {sequence, state.resource_version()}; }

  uint64_t sequence = 0;
  State state;
};

// These start from the nearest snapshot. Past the end is OutOfRange.
absl::StatusOr<Moment> MomentAtEvent(const EventLog& log, uint64_t sequence);
// Just after the write that made this resourceVersion.
absl::StatusOr<Moment> MomentAtVersion(const EventLog& log,
                                       uint64_t resource_version);

// Folds the events after `moment` into it until `visit` returns false. A visit
// follows its event's fold; the change is null unless the event is a write.
absl::Status Replay(
    const EventLog& log, Moment& moment,
    absl::FunctionRef<bool(const proto::Event&, const Change*)> visit);

// As Replay with nobody to visit, which is several times quicker. It stops at
// the log's end, or on reaching either part of `limit`. After an error the
// moment is of no use.
absl::Status FastForward(const EventLog& log, Moment& moment, Position limit);

// Stores a snapshot of the moment beside the log's events.
absl::Status SaveSnapshot(EventLog& log, const Moment& moment);
absl::StatusOr<Moment> LoadSnapshot(const EventLog& log, Position position);

}  // namespace reckon

#endif  // RECKON_ENGINE_HISTORY_HISTORY_H_
