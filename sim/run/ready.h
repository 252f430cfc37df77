// The actions that can be released now, and how long each may be held back.

#ifndef RECKON_SIM_RUN_READY_H_
#define RECKON_SIM_RUN_READY_H_

#include <cstdint>
#include <vector>

#include "absl/time/time.h"
#include "sim/driver.h"
#include "sim/run/action.h"

namespace reckon::sim {

class ProcessLink;

// The longest that an action is held back: in time, and in other actions.
inline constexpr absl::Duration kLongestHold = absl::Seconds(30);
inline constexpr uint64_t kMostOvertakers = 400;

struct Ready {
  // The fault-free order is by tier, and then by when each became ready.
  enum class Tier {
    kWatchEvent,
    kOther,
    // An event that a stale restart made a cache miss.
    kCatchingUp,
  };

  Action* action = nullptr;
  // For a watch event or a parked call.
  ProcessLink* link = nullptr;
  CallId call = 0;
  Tier tier = Tier::kOther;
};

// Whether the action may still be waiting at that time, and once the run has
// released that many.
bool MayWait(const Action& action, absl::Time until, uint64_t released);

// Sorts them into the fault-free order, and drops those that come after the
// first that may wait no longer.
void OrderReady(std::vector<Ready>& ready, absl::Time now, uint64_t released);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_READY_H_
