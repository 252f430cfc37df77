// The story of a run.

#ifndef RECKON_SIM_SEARCH_RUN_STORY_H_
#define RECKON_SIM_SEARCH_RUN_STORY_H_

#include <string>

#include "absl/status/statusor.h"
#include "sim/search/simulator.h"

namespace reckon::sim {

// `log` has the run's events, and leads with the finding to tell of. Writes
// that change only ignored fields are left out.
absl::StatusOr<std::string> StoryOf(const Run& run, const EventLog& log);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_RUN_STORY_H_
