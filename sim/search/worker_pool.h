// Runs jobs in forks of this process, so that one that dies or hangs can be
// named. Jobs and results are bytes.

#ifndef RECKON_SIM_SEARCH_WORKER_POOL_H_
#define RECKON_SIM_SEARCH_WORKER_POOL_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace reckon::sim {

// A job calls this with a number that names the foreign code that it enters,
// and with 0 when it is back in reckon's own.
using ProgressCallback = std::function<void(uint64_t progress)>;

inline constexpr char kNeverReturned[] = "never returned";

struct WorkerFailure {
  uint64_t progress = 0;  // The last that it reported.
  std::string what;       // kNeverReturned, "exited with status 1".
};

struct WorkerOptions {
  int workers = 1;
  // How many jobs each is given at once. With several it need not wait for this
  // process, which may be making runs of its own.
  size_t jobs_in_hand = 8;
  // How long a job may stay in foreign code.
  absl::Duration patience = absl::Seconds(20);
  // Asked while waiting for a job. Once it holds, the workers are killed.
  std::function<bool()> stop;
  // Told after each fork, on both sides.
  std::function<void(bool in_worker)> on_fork;
};

// No worker outlives the pool, or this process.
class WorkerPool {
 public:
  using Work = std::function<std::string(const std::string& job,
                                         const ProgressCallback& progress)>;

  // With neither part, the pool was stopped before the job ended.
  struct Result {
    std::optional<std::string> bytes;
    // A new worker takes over its other jobs.
    std::optional<WorkerFailure> failure;
  };

  // Each worker is forked when it gets its first job.
  WorkerPool(WorkerOptions options, Work work);
  ~WorkerPool();

  // Jobs with one `group` other than 0 go to one worker, unless another would
  // otherwise be idle.
  absl::Status Submit(std::string job, uint64_t group = 0);
  // Of the oldest job whose result has not been taken.
  Result Next();

 private:
  class Worker;

  struct Job {
    std::string bytes;
    uint64_t group = 0;
    bool handed_out = false;
    std::optional<Result> result;
  };

  absl::Status HandOutJobs();
  Job* JobFor(size_t worker);
  // Waits a moment for results, and looks for workers that hang.
  void Collect();
  void Stop();

  const WorkerOptions options_;
  const Work work_;
  std::deque<Job> jobs_;  // Those whose result has not been taken.
  std::vector<std::unique_ptr<Worker>> workers_;
  std::map<uint64_t, size_t> workers_by_group_;
  bool stopped_ = false;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_WORKER_POOL_H_
