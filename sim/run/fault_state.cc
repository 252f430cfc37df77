#include "sim/run/fault_state.h"

#include <algorithm>

namespace reckon::sim {

std::optional<absl::Time> FaultState::NextAlarm(absl::Time now) const {
  absl::Time next = absl::InfiniteFuture();
  for (const LateWrite& write : late_writes) next = std::min(next, write.due);
  for (const absl::Time end : {outage_until, discovery_until}) {
    if (end > now) next = std::min(next, end);
  }
  if (next == absl::InfiniteFuture()) return std::nullopt;
  return next;
}

}  // namespace reckon::sim
