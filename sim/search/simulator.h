// Runs one scenario under any schedule, and judges each run.

#ifndef RECKON_SIM_SEARCH_SIMULATOR_H_
#define RECKON_SIM_SEARCH_SIMULATOR_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "sim/checks/assertions.h"
#include "sim/checks/check.h"
#include "sim/driver.h"
#include "sim/run/world.h"
#include "sim/search/executor.h"
#include "sim/search/random_chooser.h"
#include "sim/search/run_mask.h"

namespace reckon::sim {

// It must not outlive its simulator.
struct Run {
  const std::vector<Choice>& choices() const { return world->choices(); }
  const Trace& trace() const { return world->trace(); }
  // It ends with the findings.
  const EventLog& log() const { return world->log(); }
  // The most telling finding that is not mere advice; null if there is none.
  const Finding* failure() const;

  std::unique_ptr<World> world;
  Findings findings;
};

struct SimulatorOptions {
  uint64_t identity_seed = 0;
  // How long a controller's code may run, in real time, between two calls.
  absl::Duration patience = absl::Seconds(20);
};

class Simulator {
 public:
  // Makes the fault-free runs that all others are compared with. `driver` must
  // outlive the simulator. InvalidArgument is a fault in the scenario.
  static absl::StatusOr<std::unique_ptr<Simulator>> Create(
      Scenario scenario, const Driver& driver, SimulatorOptions options = {});

  const Scenario& scenario() const { return stage_->scenario; }
  const SimulatorOptions& options() const { return options_; }
  const Driver& driver() const { return driver_; }
  // The run in the plain order.
  const Run& plain() const { return plain_; }
  // For text that may quote these logs, or a run that they are compared with.
  RunMask MaskFor(std::vector<const EventLog*> logs) const;

  // Seed 0 is the plain order. The next ones each make one choice on it, and
  // the rest are random. Only RunPlan logs the choices.
  absl::StatusOr<Run> RunSeed(uint64_t seed, RunOptions options = {});
  absl::StatusOr<Run> RunPlan(const Plan& plan, RunOptions options = {});
  // Tries the run in a child process first. If a controller kills that or hangs
  // it, the run here ends just before, with a finding.
  absl::StatusOr<Run> RunPlanSafely(const Plan& plan, RunOptions options = {});

  // Makes runs of this simulator as it is now: in forks, if the driver allows.
  std::unique_ptr<Executor> NewExecutor(int workers,
                                        std::function<bool()> stop = nullptr);

 private:
  Simulator(const Driver& driver, SimulatorOptions options)
      : driver_(driver), options_(options) {}

  absl::Status Prepare(Scenario scenario);
  absl::Status RunReferences();
  absl::Status CheckSteps() const;
  RunSummary Summarize(const RunSpec& spec, const ProgressCallback& progress);
  // The turn at which a controller kills or hangs the run, if it does.
  absl::StatusOr<std::optional<FatalTurn>> FindFatalTurn(const RunSpec& spec);
  absl::StatusOr<Run> Play(const Plan& plan, Chooser& chooser,
                           RunOptions options);
  absl::Status Judge(Run& run) const;

  const Driver& driver_;
  const SimulatorOptions options_;
  std::unique_ptr<Stage> stage_;
  Assertions assertions_;
  Run plain_;
  std::optional<Run> fresh_;
  Noise noise_;
  std::vector<std::vector<Choice>> systematic_;
  RunShape shape_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_SIMULATOR_H_
