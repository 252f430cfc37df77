// A regression test names the action that its fault strikes. Once the code has
// changed, that action may be gone while the bug is not, so the same fault is
// tried at the actions that are most like it.

#ifndef RECKON_SIM_SEARCH_NEARBY_H_
#define RECKON_SIM_SEARCH_NEARBY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sim/search/simulator.h"

namespace reckon::sim {

struct Nearby {
  // How many schedules had such a fault fire.
  uint64_t schedules = 0;
  // The first of them that shows the finding.
  std::optional<Run> run;
};

// `unfired` are the plan's choices that never came. `finding` is a name.
absl::StatusOr<Nearby> SearchNearby(Simulator& simulator, const Plan& plan,
                                    const std::vector<Choice>& unfired,
                                    const std::string& finding,
                                    size_t most_schedules = 200);

// The finding that has this name, or else one that is about the same resource.
// Null if there is none. A bug may show under another name after a change.
const Finding* Recurrence(const std::string& name, const Findings& findings);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_NEARBY_H_
