// Opening a log to read, be it a directory or an exported file.

#ifndef RECKON_LOG_OPEN_LOG_H_
#define RECKON_LOG_OPEN_LOG_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "log/event_log.h"
#include "log/salvaged_log.h"

namespace reckon {

// Errors are as RocksLog's. `notice` gets RocksLog::notice().
absl::StatusOr<std::unique_ptr<EventLog>> OpenLogReadOnly(
    const std::string& path, std::string* notice = nullptr);

// For a log that gives DataLoss, on opening or later. It changes nothing.
absl::StatusOr<SalvagedLog> SalvageLog(const std::string& path);

// Where a finding's log keeps the run that it is compared with.
std::string FaultFreePath(const std::string& log_directory);
// That run of the log at `path`, or null if it has none.
absl::StatusOr<std::unique_ptr<EventLog>> OpenFaultFree(
    const std::string& path);

// Whether the path is a plain file that starts as an exported log does.
bool IsExportedFile(const std::string& path);

}  // namespace reckon

#endif  // RECKON_LOG_OPEN_LOG_H_
