// What can still be read of a damaged log.

#ifndef RECKON_LOG_SALVAGED_LOG_H_
#define RECKON_LOG_SALVAGED_LOG_H_

#include <cstdint>
#include <memory>

#include "log/event_log.h"

namespace reckon {

struct SalvagedLog {
  // The events before the first that is damaged or missing. It is read-only and
  // has no snapshots.
  std::unique_ptr<EventLog> log;
  Position end;
  // How many events the log is known to have had, and whether that was all.
  uint64_t known_events = 0;
  bool count_is_exact = false;
};

}  // namespace reckon

#endif  // RECKON_LOG_SALVAGED_LOG_H_
