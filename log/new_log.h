// Saving a copy of a log under a new name.

#ifndef RECKON_LOG_NEW_LOG_H_
#define RECKON_LOG_NEW_LOG_H_

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "log/event_log.h"

namespace reckon {

// Gives now the error that WriteNewLog would give after long work:
//   AlreadyExists    `path` is neither absent nor an empty directory
//   InvalidArgument  nothing can be made there
absl::Status CheckNewLog(const std::string& path);
// The same for a directory to put logs in, which need not be absent or empty.
absl::Status CheckLogsDirectory(const std::string& path);

// The log appears whole or not at all, with any missing parents, and is on the
// disk once this returns. `fault_free`, the run that a finding's log is
// compared with, may be null. Gives Cancelled if `cancelled` comes to hold.
absl::Status WriteNewLog(const EventLog& log, const EventLog* fault_free,
                         const std::string& path,
                         const std::function<bool()>& cancelled = nullptr);
// The same for a log that `fill` creates, and closes, at the path that it is
// given. That is an empty directory on the same file system.
absl::Status MakeNewLog(
    const std::string& path,
    absl::FunctionRef<absl::Status(const std::string& draft)> fill);

}  // namespace reckon

#endif  // RECKON_LOG_NEW_LOG_H_
