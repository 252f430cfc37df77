// Positions in an imported log, where some resourceVersions have no write and
// some writes no resourceVersion.

#ifndef RECKON_ENGINE_HISTORY_IMPORTED_LOG_H_
#define RECKON_ENGINE_HISTORY_IMPORTED_LOG_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "log/event_log.h"

namespace reckon {

bool IsImported(const EventLog& log);

struct VersionPlace {
  // After the last write that can have preceded the resourceVersion.
  Position position;
  bool is_within_log = false;
};
// `start` has a lower resourceVersion.
absl::StatusOr<VersionPlace> FindImportedVersion(const EventLog& log,
                                                 Position start,
                                                 uint64_t resource_version);

}  // namespace reckon

#endif  // RECKON_ENGINE_HISTORY_IMPORTED_LOG_H_
