// The start of a log, as a log to read.

#ifndef RECKON_LOG_LOG_PREFIX_H_
#define RECKON_LOG_LOG_PREFIX_H_

#include <cstdint>
#include <string>
#include <vector>

#include "log/event_log.h"

namespace reckon {

class LogPrefix final : public EventLog {
 public:
  // `whole` must outlive it, and have at least `head` events.
  LogPrefix(const EventLog& whole, uint64_t head)
      : whole_(whole), head_(head) {}

  uint64_t head() const override { return head_; }
  absl::Status Append(absl::Span<const proto::Event> events) override;
  absl::Status Scan(
      uint64_t first,
      absl::FunctionRef<bool(const proto::Event&)> visit) const override;
  absl::Status PutSnapshot(Position position, absl::string_view bytes) override;
  absl::StatusOr<std::vector<Position>> ListSnapshots() const override;
  absl::StatusOr<std::string> ReadSnapshot(Position position) const override;

 private:
  const EventLog& whole_;
  uint64_t head_;
};

}  // namespace reckon

#endif  // RECKON_LOG_LOG_PREFIX_H_
