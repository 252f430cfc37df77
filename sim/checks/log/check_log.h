// Runs the checks that need no second run on any log.

#ifndef RECKON_SIM_CHECKS_LOG_CHECK_LOG_H_
#define RECKON_SIM_CHECKS_LOG_CHECK_LOG_H_

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "engine/catalog.h"
#include "log/event_log.h"
#include "sim/checks/check.h"

namespace reckon::sim {

struct LogCheckOptions {
  // With every kind that the log has had.
  std::shared_ptr<const Catalog> catalog;
  // How long a controller may take to act. By default it is a tenth of the
  // log's span, from a second to five minutes.
  std::optional<absl::Duration> patience;
  // Of a simulated run: the run with no fault, if there is one.
  const EventLog* fault_free = nullptr;
};

// Failures come first, and no two findings have one name and one subject.
absl::StatusOr<CheckResults> CheckLog(const EventLog& log,
                                      const LogCheckOptions& options);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_LOG_CHECK_LOG_H_
