#include "log/memory_log.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/event.pb.h"

namespace reckon {

MemoryLog MemoryLog::Fork() {
  if (!own_.empty()) {
    shared_events_ += own_.size();
    shared_.push_back(std::make_shared<const Segment>(std::exchange(own_, {})));
  }
  return *this;
}

uint64_t MemoryLog::head() const { return shared_events_ + own_.size(); }

absl::Status MemoryLog::Append(absl::Span<const proto::Event> events) {
  for (const proto::Event& event : events) {
    RECKON_CHECK(event.sequence() == head() + 1);
    own_.push_back(event.SerializeAsString());
  }
  return absl::OkStatus();
}

absl::Status MemoryLog::Scan(
    uint64_t first, absl::FunctionRef<bool(const proto::Event&)> visit) const {
  uint64_t skip = first > 0 ? first - 1 : 0;
  proto::Event event;
  for (size_t i = 0; i <= shared_.size(); ++i) {
    const Segment& segment = i < shared_.size() ? *shared_[i] : own_;
    for (; skip < segment.size(); ++skip) {
      RECKON_CHECK(event.ParseFromString(segment[skip]));
      if (!visit(event)) return absl::OkStatus();
    }
    skip -= segment.size();
  }
  return absl::OkStatus();
}

absl::Status MemoryLog::PutSnapshot(Position position,
                                    absl::string_view bytes) {
  RECKON_CHECK(position.sequence <= head());
  snapshots_[position.sequence] = {position,
                                   std::make_shared<const std::string>(bytes)};
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Position>> MemoryLog::ListSnapshots() const {
  std::vector<Position> positions;
  for (const auto& [sequence, snapshot] : snapshots_) {
    positions.push_back(snapshot.position);
  }
  return positions;
}

absl::StatusOr<std::string> MemoryLog::ReadSnapshot(Position position) const {
  const auto found = snapshots_.find(position.sequence);
  if (found == snapshots_.end()) {
    return absl::NotFoundError(
        absl::StrCat("no snapshot at event ", position.sequence));
  }
  return *found->second.bytes;
}

}  // namespace reckon
