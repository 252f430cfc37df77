// Replay for controllers that never run the same way twice.

#ifndef RECKON_SIM_SEARCH_RETRY_H_
#define RECKON_SIM_SEARCH_RETRY_H_

#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "log/memory_log.h"
#include "sim/search/replay.h"

namespace reckon::sim {

struct Retried {
  // The name of the log's first finding, with Secrets hidden.
  std::string finding;
  // How many tries gave the log's first finding, and how many gave that or
  // any failure.
  int reproduced = 0;
  int failed = 0;
  // As in Replayed. It is set if no try made all of the choices.
  std::optional<uint64_t> nearby;
  // Of the first try that came closest to the log's.
  MemoryLog log;
  std::string story;
};

// Makes the recorded choices `tries` times, wherever their actions come. `tell`
// gets a line about each try, and one for each choice that it did not make.
absl::StatusOr<Retried> Retry(
    const Recording& recording, const Driver& driver, int tries,
    const std::function<void(const std::string&)>& tell);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_RETRY_H_
