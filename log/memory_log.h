// A log that lives in memory, for searches and tests.

#ifndef RECKON_LOG_MEMORY_LOG_H_
#define RECKON_LOG_MEMORY_LOG_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "log/event_log.h"

namespace reckon {

class MemoryLog : public EventLog {
 public:
  MemoryLog() = default;

  // A log that starts with this one's events, sharing them, and then goes its
  // own way.
  MemoryLog Fork();

  uint64_t head() const override;
  absl::Status Append(absl::Span<const proto::Event> events) override;
  absl::Status Scan(
      uint64_t first,
      absl::FunctionRef<bool(const proto::Event&)> visit) const override;
  absl::Status PutSnapshot(Position position, absl::string_view bytes) override;
  absl::StatusOr<std::vector<Position>> ListSnapshots() const override;
  absl::StatusOr<std::string> ReadSnapshot(Position position) const override;

 private:
  using Segment = std::vector<std::string>;  // Of serialized events.
  struct Snapshot {
    Position position;
    std::shared_ptr<const std::string> bytes;
  };

  std::vector<std::shared_ptr<const Segment>> shared_;
  uint64_t shared_events_ = 0;
  Segment own_;
  std::map<uint64_t, Snapshot> snapshots_;  // By sequence.
};

}  // namespace reckon

#endif  // RECKON_LOG_MEMORY_LOG_H_
