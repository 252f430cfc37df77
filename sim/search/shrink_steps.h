// Cutting a scenario down to the steps that a finding needs.

#ifndef RECKON_SIM_SEARCH_SHRINK_STEPS_H_
#define RECKON_SIM_SEARCH_SHRINK_STEPS_H_

#include <functional>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "sim/search/simulator.h"

namespace reckon::sim {

// A run of a scenario with fewer steps than `run`'s that shows the finding too,
// and has its simulator. Nothing if a few tries find none. `base` gives the
// objects and the driver.
absl::StatusOr<std::optional<Run>> ShrinkSteps(
    Simulator& base, const Run& run, const Finding& finding,
    const std::function<bool()>& may_go_on);

// The scenario of that run, without the assertions that the finding is not
// about.
Scenario ScenarioToKeep(const Run& run, const Finding& finding);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_SHRINK_STEPS_H_
