#include "sim/run/workload_setup.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "engine/actors/workloads/workloads.h"

namespace reckon::sim {

Settings WithWorkloadAdmission(const Scenario& scenario, Settings settings) {
  const absl::StatusOr<WorkloadConfig> config =
      WorkloadConfig::Parse(scenario.workloads);
  return scenario.workloads.is_null() || !config.ok()
             ? settings
             : SettingsFor(*config, std::move(settings));
}

absl::Status SetUpWorkloads(const Scenario& scenario,
                            const std::vector<Placement>& deferred,
                            Engine& engine, VirtualEnvironment& environment) {
  // The scenario's own must not find their places taken.
  const auto may_collide = [](const Placement& each) {
    const Value& kind = each.object["kind"];
    return kind == "ConfigMap" || kind == "Node" || kind == "ServiceAccount";
  };
  if (scenario.workloads.is_null() || absl::c_any_of(deferred, may_collide))
    return absl::OkStatus();
  RECKON_ASSIGN_OR_RETURN(WorkloadConfig config,
                          WorkloadConfig::Parse(scenario.workloads));
  Workloads workloads(std::move(config), engine.state());
  engine.SetObserver([&](const Change& change) {
    environment.Observe(change);
    workloads.Observe(change);
  });
  const absl::Cleanup forget_workloads = [&] {
    engine.SetObserver(
        [&environment](const Change& change) { environment.Observe(change); });
  };
  for (bool worked = true; std::exchange(worked, false);) {
    for (const Workloads::Task& task :
         workloads.Tasks(engine, environment.Now())) {
      if (!task.is_setup()) continue;
      RECKON_RETURN_IF_ERROR(workloads.Run(task, engine, environment.Now()));
      worked = true;
    }
  }
  return absl::OkStatus();
}

Value RecordedScenario(const Scenario& scenario) {
  const Value value = ScenarioToValue(scenario);
  return scenario.workloads.is_null() || scenario.workloads.Has("version")
             ? value
             : value.WithPath({"workloads", "version"},
                              WorkloadConfig::kLatestVersion);
}

void UseRecordedModels(const Scenario& recorded, Scenario& scenario) {
  if (recorded.workloads.is_null() || scenario.workloads.is_null()) return;
  // The first version did not name itself.
  scenario.workloads = scenario.workloads.With(
      "version", recorded.workloads["version"].as_int(1));
}

}  // namespace reckon::sim
