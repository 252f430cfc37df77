#include "engine/recent_past.h"

#include "model/check.h"
#include "model/event.pb.h"
#include "model/footprint.h"

namespace reckon {
namespace {

constexpr size_t kWindow = 2048;
constexpr size_t kWindowBytes = 64 << 20;

}  // namespace

void RecentPast::Add(Change change, State after) {
  // Only what a change replaces or removes is held for the past's sake.
  const size_t bytes = MemoryBeyond(
      change.previous,
      change.type == Change::Type::kDeleted ? Value() : change.object);
  bytes_ += bytes;
  entries_.push_back({std::move(change), std::move(after), bytes});
  while (entries_.size() > kWindow || bytes_ > kWindowBytes) {
    base_ = std::move(entries_.front().after);
    bytes_ -= entries_.front().bytes;
    entries_.pop_front();
  }
}

absl::StatusOr<State> RecentPast::StateAt(uint64_t resource_version) const {
  const uint64_t first = base_.resource_version();
  if (resource_version == first) return base_;
  if (resource_version > first && resource_version - first <= entries_.size()) {
    return entries_[resource_version - first - 1].after;
  }
  RECKON_ASSIGN_OR_RETURN(Moment moment,
                          MomentAtVersion(log_, resource_version));
  return std::move(moment.state);
}

absl::Status RecentPast::ForEachChange(
    uint64_t after, uint64_t last,
    absl::FunctionRef<bool(const Change&)> visit) {
  const uint64_t first = base_.resource_version();
  if (after >= first) {
    for (uint64_t version = after; version < last; ++version) {
      if (!visit(entries_[version - first].change)) break;
    }
    return absl::OkStatus();
  }
  if (after >= last) return absl::OkStatus();
  if (!cursor_.has_value() || cursor_->state.resource_version() != after) {
    RECKON_ASSIGN_OR_RETURN(cursor_, MomentAtVersion(log_, after));
  }
  return Replay(log_, *cursor_, [&](const proto::Event&, const Change* change) {
    return (change == nullptr || visit(*change)) &&
           cursor_->state.resource_version() < last;
  });
}

}  // namespace reckon
