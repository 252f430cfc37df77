// The past of a live cluster: its latest changes from memory, the rest by
// replay.

#ifndef RECKON_ENGINE_HISTORY_RECENT_PAST_H_
#define RECKON_ENGINE_HISTORY_RECENT_PAST_H_

#include <cstdint>
#include <deque>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/history/history.h"

namespace reckon {

// Memory is bounded, yet every resourceVersion can be reached.
class RecentPast {
 public:
  // `now` is the state at the log's end.
  RecentPast(const EventLog& log, State now)
      : log_(log), latest_(std::move(now)) {}

  // `after` is the state that the change leads to.
  void Add(Change change, State after);

  absl::StatusOr<State> StateAt(uint64_t resource_version) const;

  // Visits the changes after `after` up to `last`, which must exist, until
  // `visit` returns false.
  absl::Status ForEachChange(uint64_t after, uint64_t last,
                             absl::FunctionRef<bool(const Change&)> visit);

 private:
  struct Entry {
    Change change;
    // Only now and then: keeping each would hold a path of the map for each.
    std::optional<State> after;
    size_t bytes;
  };

  // The resourceVersion before the first entry.
  uint64_t base() const { return latest_.resource_version() - entries_.size(); }

  const EventLog& log_;
  State latest_;
  std::deque<Entry> entries_;
  size_t bytes_ = 0;  // That the entries hold.
  // Where the last replay stopped: a watcher that lags asks for more from
  // there.
  std::optional<Moment> cursor_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_HISTORY_RECENT_PAST_H_
