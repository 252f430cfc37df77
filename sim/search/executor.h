// Where a search's runs are made. A run goes in as data and comes out as data,
// so an executor may make it in any process.

#ifndef RECKON_SIM_SEARCH_EXECUTOR_H_
#define RECKON_SIM_SEARCH_EXECUTOR_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "sim/search/run_data.h"
#include "sim/search/worker_pool.h"

namespace reckon::sim {

class Executor {
 public:
  virtual ~Executor() = default;

  // How many runs it takes, submitted and not yet taken, to keep it busy.
  virtual size_t capacity() const = 0;
  // Runs of one `group` share work if one process makes them: see WorkerPool.
  virtual absl::Status Submit(const RunSpec& spec, uint64_t group) = 0;
  // The summaries come in the order of submission, however many runs are made
  // at once. Nothing if the executor was stopped before that run ended.
  virtual std::optional<RunSummary> Next() = 0;

  // One run, when no other is pending.
  absl::StatusOr<std::optional<RunSummary>> Execute(const RunSpec& spec);
};

using Runner =
    std::function<RunSummary(const RunSpec&, const ProgressCallback&)>;

// Makes each run when its summary is asked for, with nothing to guard it.
std::unique_ptr<Executor> NewInlineExecutor(std::function<bool()> stop,
                                            Runner runner);
std::unique_ptr<Executor> NewForkExecutor(WorkerOptions options, Runner runner);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_EXECUTOR_H_
