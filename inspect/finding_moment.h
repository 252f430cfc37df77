// The moment of a log that its finding is about.

#ifndef RECKON_INSPECT_FINDING_MOMENT_H_
#define RECKON_INSPECT_FINDING_MOMENT_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "log/event_log.h"

namespace reckon {

// The last event before the steps and probes that may have healed the log's
// first finding. It is the log's last if there is no finding.
absl::StatusOr<uint64_t> MomentOfFinding(const EventLog& log);

}  // namespace reckon

#endif  // RECKON_INSPECT_FINDING_MOMENT_H_
