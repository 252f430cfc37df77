#include "sim/run/ready.h"

#include <algorithm>
#include <tuple>

#include "model/base/enum_table.h"

namespace reckon::sim {

bool MayWait(const Action& action, absl::Time until, uint64_t released) {
  return action.hold && until - action.since <= kLongestHold &&
         released - action.released_before <= kMostOvertakers;
}

void OrderReady(std::vector<Ready>& ready, absl::Time now, uint64_t released) {
  static_assert(AreConsecutive({Ready::Tier::kWatchEvent, Ready::Tier::kOther,
                                Ready::Tier::kCatchingUp}));
  std::sort(ready.begin(), ready.end(), [](const Ready& a, const Ready& b) {
    return std::tie(a.tier, a.action->rank) < std::tie(b.tier, b.action->rank);
  });
  const auto urgent = std::find_if(
      ready.begin(), ready.end(),
      [&](const Ready& each) { return !MayWait(*each.action, now, released); });
  if (urgent != ready.end()) ready.erase(urgent + 1, ready.end());
}

}  // namespace reckon::sim
