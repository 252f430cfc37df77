#include "sim/run/quiet_timer.h"

#include <algorithm>

namespace reckon::sim {

absl::Time QuietTimer::FiringTime(absl::Time due, absl::Time now,
                                  absl::Time limit, bool reconciling) const {
  constexpr int kPunctualRounds = 12;
  // A reconcile that polls would take a late timer for its own timeout.
  constexpr int kPunctualRoundsInReconcile = 200;
  if (rounds_ < (reconciling ? kPunctualRoundsInReconcile : kPunctualRounds)) {
    return due;
  }
  return std::max(due, std::min(now + (now - since_), limit));
}

}  // namespace reckon::sim
