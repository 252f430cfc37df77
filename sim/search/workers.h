// Running jobs in child processes, so that one that dies or hangs can be named.

#ifndef RECKON_SIM_SEARCH_WORKERS_H_
#define RECKON_SIM_SEARCH_WORKERS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace reckon::sim {

// A job calls this with a number that names the foreign code that it enters,
// and with 0 when it is back in reckon's own.
using Pulse = std::function<void(uint64_t progress)>;

struct Casualty {
  uint64_t job = 0;
  uint64_t progress = 0;  // Its last pulse.
  std::string what;       // "never returned", "died of SIGSEGV".
};

struct WorkerOptions {
  int workers = 1;
  // How long a job may stay in foreign code.
  absl::Duration patience = absl::Seconds(20);
  // If false, the jobs run here, one after another, and nothing guards them.
  bool fork = true;
  // Asked between jobs and while waiting for one. Once it holds, the workers
  // are killed, and only the jobs that they had finished are collected.
  std::function<bool()> stop;
};

// Runs `work` for each job in [0, jobs) in forks of this process, and gives the
// results to `collect` in order of job, whatever the number of workers. Ends
// when that returns false, or at the first casualty; one in reckon's own code
// is an error. No worker outlives the call, or this process.
absl::StatusOr<std::optional<Casualty>> RunInWorkers(
    uint64_t jobs, const WorkerOptions& options,
    absl::FunctionRef<std::string(uint64_t job, const Pulse&)> work,
    absl::FunctionRef<bool(uint64_t job, const std::string& result)> collect);

// How many cores this process may use.
int AvailableCores();

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_WORKERS_H_
