#include "log/log_prefix.h"

#include "model/base/check.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

absl::Status ReadOnly() {
  return absl::FailedPreconditionError("the start of a log is read-only");
}

}  // namespace

absl::Status LogPrefix::Append(absl::Span<const proto::Event>) {
  return ReadOnly();
}

absl::Status LogPrefix::Scan(
    uint64_t first, absl::FunctionRef<bool(const proto::Event&)> visit) const {
  if (head_ == 0 || first > head_) return absl::OkStatus();
  return whole_.Scan(first, [&](const proto::Event& event) {
    return visit(event) && event.sequence() < head_;
  });
}

absl::Status LogPrefix::PutSnapshot(Position, absl::string_view) {
  return ReadOnly();
}

absl::StatusOr<std::vector<Position>> LogPrefix::ListSnapshots() const {
  RECKON_ASSIGN_OR_RETURN(std::vector<Position> positions,
                          whole_.ListSnapshots());
  std::erase_if(positions,
                [&](Position position) { return position.sequence > head_; });
  return positions;
}

absl::StatusOr<std::string> LogPrefix::ReadSnapshot(Position position) const {
  return whole_.ReadSnapshot(position);
}

}  // namespace reckon
