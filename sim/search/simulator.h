// Runs one scenario under any schedule, and judges each run.

#ifndef RECKON_SIM_SEARCH_SIMULATOR_H_
#define RECKON_SIM_SEARCH_SIMULATOR_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sim/checks/check.h"
#include "sim/driver.h"
#include "sim/run/world.h"
#include "sim/search/executor.h"
#include "sim/search/run_mask.h"
#include "sim/search/run_shape.h"
#include "sim/search/seeds.h"
#include "sim/variants/variant.h"

namespace reckon::sim {

class Simulator;
class VariantRuns;

// It must not outlive the simulator that was asked for it.
struct Run {
  const std::vector<Choice>& choices() const { return world->choices(); }
  // With the choices that took effect, so that it gives this run again.
  Plan plan() const;
  const Trace& trace() const { return world->trace(); }
  // It ends with the failures and the warnings.
  const EventLog& log() const { return world->log(); }
  // The most telling failure; null if there is none.
  const Finding* failure() const;
  Loss loss() const;

  // Set if it is of another scenario than that simulator's.
  std::shared_ptr<Simulator> simulator;
  uint64_t variant = 0;  // As in Plan.
  std::shared_ptr<World> world;
  // Without those that are waived.
  Findings findings;
  std::set<Skip> skipped;
  // Places in the scenario's list.
  std::set<size_t> used_waivers;
};

struct SimulatorOptions {
  uint64_t identity_seed = 0;
  // How long a controller's code may run, in real time, between two calls.
  absl::Duration patience = absl::Seconds(20);
  // For a replay, its log's: see Plan. Otherwise one is made if need be.
  std::optional<std::vector<absl::Duration>> timetable;
  // See Wire::WaitsLonger.
  bool waits_longer = false;
  // If it is known, no runs are made to learn it.
  std::optional<Noise> noise;
  // The same for the period of a controller that has a timetable.
  std::optional<absl::Duration> period;
  // See Plan.
  uint64_t most_actions = 0;
  // Asked before each fault-free run. If it says yes, Create gives Cancelled.
  std::function<bool()> interrupted;
};

// Those with which a logged plan was made.
inline SimulatorOptions SimulatorOptionsFor(const Plan& plan) {
  return {.identity_seed = plan.identity_seed, .timetable = plan.timetable};
}

class Simulator {
 public:
  // For another scenario. A quick simulator takes this one's noise and schedule
  // to hold there too, which spares most of its fault-free runs. What it finds
  // must be found again by a careful one, which is as Create makes it.
  enum class Effort { kQuick, kCareful };

  // Makes the fault-free runs that all others are compared with. `driver` must
  // outlive the simulator. InvalidArgument is a fault in the scenario.
  static absl::StatusOr<std::unique_ptr<Simulator>> Create(
      Scenario scenario, const Driver& driver, SimulatorOptions options = {});

  ~Simulator();
  // The scenario must have this one's objects.
  absl::StatusOr<std::shared_ptr<Simulator>> With(Scenario scenario,
                                                  Effort effort);

  const Scenario& scenario() const { return stage_->scenario; }
  const SimulatorOptions& options() const { return options_; }
  const Driver& driver() const { return driver_; }
  // The fault-free run.
  const Run& plain() const { return plain_; }
  const Baseline& baseline() const { return *baseline_; }
  // False if the controller cannot run at all, so that no fault is worth
  // trying.
  bool can_search() const { return can_search_; }
  const std::vector<SingleFault>& single_faults() const {
    return shape_.faults;
  }
  const RunShape& shape() const { return shape_; }
  // They are derived when first asked for, unless they have been set.
  const Variants& variants();
  void SetVariants(Variants variants);
  SeedLayout seeds();
  // The fault-free run, ended at each earlier point of rest so that it is
  // probed there.
  const std::vector<Plan>& shorter_plans() const { return shorter_plans_; }
  // The user's paths to ignore that the fault-free run has nothing at.
  const std::vector<std::string>& unmatched_paths() const {
    return unmatched_paths_;
  }
  // For text that may quote these logs, or a run that they are compared with.
  RunMask MaskFor(std::vector<const EventLog*> logs) const;

  // Only RunPlan logs the choices.
  absl::StatusOr<Run> RunSeed(uint64_t seed, RunOptions options = {});
  absl::StatusOr<Run> RunChosen(const Plan& plan, Chooser& chooser,
                                RunOptions options);
  absl::StatusOr<Run> RunPlan(const Plan& plan, RunOptions options = {});
  // Tries the run in a child process first. If a controller kills that or hangs
  // it, the run here ends just before, with a finding.
  absl::StatusOr<Run> RunPlanSafely(const Plan& plan, RunOptions options = {});
  // The same for a seed, with its choices in its log.
  absl::StatusOr<Run> RunSeedSafely(uint64_t seed);
  // The single faults that could be added to a plan, in their order.
  absl::StatusOr<std::vector<SingleFault>> FaultsAfter(const Plan& plan);

  // Seeds with one number other than 0 are likely to run one variant.
  uint64_t GroupOf(uint64_t seed);
  RunSummary Summarize(const RunSpec& spec, const ProgressCallback& progress);
  RunSummary SummaryOf(const absl::StatusOr<Run>& run) const;
  // Makes runs of this simulator as it is now: in forks, if the driver allows.
  std::unique_ptr<Executor> NewExecutor(int workers,
                                        std::function<bool()> stop = nullptr);

 private:
  Simulator(const Driver& driver, SimulatorOptions options);

  // In references.cc.
  absl::Status RunReferences();
  absl::Status RunFaultFree(Variation variation = {});
  // Sets the timetable and gives the period, if the controller has a schedule.
  absl::StatusOr<absl::Duration> FindSchedule();
  void AllowForFaultFreeFindings();
  absl::Status RunAtEachRest();
  absl::StatusOr<Run> RunReference(const Plan& plan, Variation variation,
                                   Chooser& chooser);
  absl::Status CheckSteps();
  SimulatorOptions QuickOptionsFor(const Scenario& scenario) const;

  absl::Status Prepare(absl::StatusOr<std::unique_ptr<Stage>> stage,
                       const Scenario& scenario);
  // The turn at which a controller kills or hangs the run, if it does.
  absl::StatusOr<std::optional<FatalTurn>> FindFatalTurn(const RunSpec& spec);
  absl::StatusOr<Run> Play(const Plan& plan, Chooser& chooser,
                           RunOptions options);
  absl::Status Judge(Run& run) const;
  std::vector<std::string> PathsMatchedBy(
      const Trace& trace, const std::vector<std::string>& paths) const;

  const Driver& driver_;
  const SimulatorOptions options_;
  std::unique_ptr<Stage> stage_;
  // What every plan of this scenario has.
  Plan base_plan_;
  Run plain_;
  std::vector<Run> fresh_;
  std::unique_ptr<Baseline> baseline_;
  RunShape shape_;
  std::vector<Plan> shorter_plans_;
  std::vector<std::string> unmatched_paths_;
  bool can_search_ = true;
  Effort effort_ = Effort::kCareful;
  std::unique_ptr<VariantRuns> variant_runs_;
  // While it prepares, one fork tries all the fault-free runs.
  std::unique_ptr<Executor> trials_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_SIMULATOR_H_
