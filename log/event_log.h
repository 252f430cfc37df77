// An append-only sequence of events. It knows no Kubernetes rule.

#ifndef RECKON_LOG_EVENT_LOG_H_
#define RECKON_LOG_EVENT_LOG_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace reckon {

namespace proto {
class Event;
}

// A point in a log: how many events, and of those how many writes, precede it.
struct Position {
  friend bool operator==(const Position&, const Position&) = default;

  uint64_t sequence = 0;
  uint64_t resource_version = 0;
};

// Not thread-safe.
class EventLog {
 public:
  virtual ~EventLog() = default;

  // The last event's sequence number; 0 if there is none.
  virtual uint64_t head() const = 0;

  // Appends all of the events or none. Their sequence numbers must run on from
  // head(). Once this returns, they survive the death of the process.
  virtual absl::Status Append(absl::Span<const proto::Event> events) = 0;

  // Visits the events from sequence `first` to head(), until `visit` returns
  // false. An event lasts for its visit. A gap or damage is DataLoss.
  virtual absl::Status Scan(
      uint64_t first,
      absl::FunctionRef<bool(const proto::Event&)> visit) const = 0;

  // Snapshots are caches beside the events, opaque to the log.
  virtual absl::Status PutSnapshot(Position position,
                                   absl::string_view bytes) = 0;
  // In order. None is past head().
  virtual absl::StatusOr<std::vector<Position>> ListSnapshots() const = 0;
  virtual absl::StatusOr<std::string> ReadSnapshot(Position position) const = 0;
};

}  // namespace reckon

#endif  // RECKON_LOG_EVENT_LOG_H_
