// Replays each finding of a search from its log, so that the report can say
// which of them do not replay.

#ifndef RECKON_DRIVERS_PROTOCOL_SECOND_RUNS_H_
#define RECKON_DRIVERS_PROTOCOL_SECOND_RUNS_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "drivers/protocol/remote_workers.h"
#include "sim/search/replay.h"
#include "sim/search/search.h"

namespace reckon {

// A finding that hangs on an order which the driver does not hold may need a
// few runs to come again.
inline constexpr int kTries = 5;

struct SecondRun {
  // Whether it gave the same events, or differed in no way that matters.
  bool replayed = true;
  // The lines to print under the finding's story.
  std::string remarks;
};

// If the driver has several workers, they share the work. `likely_causes` is
// the driver's own account of why a run may differ, or empty.
absl::StatusOr<std::map<const sim::Failure*, SecondRun>> RunFindingsAgain(
    const sim::Report& report, const sim::Scenario& scenario,
    const sim::Driver& driver, RemoteWorkers& workers,
    absl::string_view likely_causes);

// What is to be said of a strict replay beyond its first difference.
std::string AfterDifference(const sim::Replayed& replayed,
                            absl::string_view likely_causes);

}  // namespace reckon

#endif  // RECKON_DRIVERS_PROTOCOL_SECOND_RUNS_H_
