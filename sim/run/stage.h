// The cluster that every run of a scenario forks.

#ifndef RECKON_SIM_RUN_STAGE_H_
#define RECKON_SIM_RUN_STAGE_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/engine.h"
#include "engine/manifests/load.h"
#include "log/memory_log.h"
#include "sim/client/virtual_environment.h"
#include "sim/driver.h"
#include "sim/run/assertions.h"
#include "sim/scenario.h"

namespace reckon::sim {

struct Stage {
  static absl::StatusOr<std::unique_ptr<Stage>> Prepare(
      Scenario scenario, const std::vector<Program>& programs = {});
  // The same cluster, for a scenario that has the same objects.
  absl::StatusOr<std::unique_ptr<Stage>> With(Scenario other);

  // Adds to the scenario's notes, unless they have it.
  void AddNote(std::string note);

  // Its `service_accounts` are those that were found, by program.
  Scenario scenario;
  Assertions assertions;
  std::string scenario_json;
  MemoryLog log;
  VirtualEnvironment environment{0};
  std::unique_ptr<Engine> engine;
  // Initial objects that each run places itself, since they need a webhook.
  std::vector<Placement> deferred;
};

// The scenario with which to replay a log whose run starts at event `start` and
// holds `recorded`. If the initial objects are still the same, the replay
// begins from the log's cluster, by whatever rules that was loaded. What a
// chart draws at random is taken from the log too, and so are the steps of a
// variant.
absl::StatusOr<Scenario> ScenarioForReplay(Scenario scenario,
                                           const Scenario& recorded,
                                           const EventLog& log, uint64_t start);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_STAGE_H_
