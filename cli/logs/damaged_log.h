// Reading the good part of a damaged log, and telling the user what is lost.

#ifndef RECKON_CLI_LOGS_DAMAGED_LOG_H_
#define RECKON_CLI_LOGS_DAMAGED_LOG_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "log/salvaged_log.h"

namespace reckon {

// `damage` is the DataLoss that the log gave. It is the error if no event is
// good.
absl::StatusOr<SalvagedLog> OpenGoodPart(const std::string& path,
                                         const absl::Status& damage);

// "events @31 to @40 are lost".
std::string DescribeLoss(const SalvagedLog& salvaged);

// Adds the commands that can read the good part to an error that names it.
absl::Status WithWayToRecover(const absl::Status& error);

// The run that a finding's log is compared with. Null if there is none or, with
// a warning, if it is damaged.
absl::StatusOr<std::unique_ptr<EventLog>> OpenFaultFreeIfWhole(
    const std::string& path);

// Reads every event, for the damage that opening a large log does not look for.
absl::Status CheckEveryEvent(const EventLog& log);

}  // namespace reckon

#endif  // RECKON_CLI_LOGS_DAMAGED_LOG_H_
