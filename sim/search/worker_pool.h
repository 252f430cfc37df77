// Runs jobs in forks of this process, so that one that dies or hangs can be
// named. Jobs and results are bytes.

#ifndef RECKON_SIM_SEARCH_WORKER_POOL_H_
#define RECKON_SIM_SEARCH_WORKER_POOL_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace reckon::sim {

// A job calls this with a number that names the foreign code that it enters,
// and with 0 when it is back in reckon's own.
using ProgressCallback = std::function<void(uint64_t progress)>;

struct WorkerFailure {
  uint64_t progress = 0;  // The last that it reported.
  std::string what;       // "never returned", "died of SIGSEGV".
};

struct WorkerOptions {
  int workers = 1;
  // How long a job may stay in foreign code.
  absl::Duration patience = absl::Seconds(20);
  // Asked while waiting for a job. Once it holds, the workers are killed.
  std::function<bool()> stop;
};

// No worker outlives the pool, or this process.
class WorkerPool {
 public:
  using Work = std::function<std::string(const std::string& job,
                                         const ProgressCallback& progress)>;

  // With neither part, the pool was stopped before the job ended.
  struct Result {
    std::optional<std::string> bytes;
    // The worker's later jobs are lost with it.
    std::optional<WorkerFailure> failure;
  };

  // Each worker is forked when it gets its first job.
  WorkerPool(WorkerOptions options, Work work);
  ~WorkerPool();

  absl::Status Submit(const std::string& job);
  // Of the oldest job whose result has not been taken.
  Result Next();

 private:
  class Worker;

  const WorkerOptions options_;
  const Work work_;
  std::deque<std::unique_ptr<Worker>> workers_;
  uint64_t submitted_ = 0;
  uint64_t taken_ = 0;
};

// How many cores this process may use.
int AvailableCores();

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_WORKER_POOL_H_
