#include "engine/history/recent_past.h"

#include <algorithm>

#include "engine/history/fold.h"
#include "model/base/check.h"
#include "model/base/footprint.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

constexpr size_t kWindow = 2048;
constexpr uint64_t kChangesPerState = 64;
constexpr size_t kWindowBytes = 64 << 20;

}  // namespace

void RecentPast::Add(Change change, State after) {
  // Only what a change replaces or removes is held for the past's sake.
  const size_t bytes = MemoryBeyond(
      change.previous,
      change.type == Change::Type::kDeleted ? Value() : change.object);
  bytes_ += bytes;
  latest_ = std::move(after);
  entries_.push_back({std::move(change), std::nullopt, bytes});
  if (latest_.resource_version() % kChangesPerState == 0)
    entries_.back().after = latest_;
  while (entries_.size() > kWindow || bytes_ > kWindowBytes) {
    bytes_ -= entries_.front().bytes;
    entries_.pop_front();
  }
}

absl::StatusOr<State> RecentPast::StateAt(uint64_t resource_version) const {
  if (resource_version >= base() &&
      resource_version <= latest_.resource_version()) {
    // Undoes the changes between it and the next state that was kept.
    const auto first =
        entries_.begin() + static_cast<ptrdiff_t>(resource_version - base());
    auto last = std::find_if(first, entries_.end(), [](const Entry& entry) {
      return entry.after.has_value();
    });
    State state = last == entries_.end() ? latest_ : *(last++)->after;
    StateEditor editor(state);
    while (last != first) {
      const Change& change = (--last)->change;
      editor.Set(change.key, change.previous);
    }
    editor.SetResourceVersion(resource_version);
    return state;
  }
  RECKON_ASSIGN_OR_RETURN(Moment moment,
                          MomentAtVersion(log_, resource_version));
  return std::move(moment.state);
}

absl::Status RecentPast::ForEachChange(
    uint64_t after, uint64_t last,
    absl::FunctionRef<bool(const Change&)> visit) {
  const uint64_t first = base();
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
