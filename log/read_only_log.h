// A base for logs that refuse writes and have no snapshots.

#ifndef RECKON_LOG_READ_ONLY_LOG_H_
#define RECKON_LOG_READ_ONLY_LOG_H_

#include <string>
#include <vector>

#include "log/event_log.h"

namespace reckon {

class ReadOnlyLog : public EventLog {
 public:
  absl::Status Append(absl::Span<const proto::Event>) final {
    return Refusal();
  }
  absl::Status PutSnapshot(Position, absl::string_view) final {
    return Refusal();
  }
  absl::StatusOr<std::vector<Position>> ListSnapshots() const final {
    return std::vector<Position>();
  }
  absl::StatusOr<std::string> ReadSnapshot(Position) const final {
    return absl::NotFoundError("the log has no snapshots");
  }

 private:
  static absl::Status Refusal() {
    return absl::FailedPreconditionError("the log is read-only");
  }
};

}  // namespace reckon

#endif  // RECKON_LOG_READ_ONLY_LOG_H_
