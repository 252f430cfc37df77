// Prepares a scenario's cluster for the workload models.

#ifndef RECKON_SIM_RUN_WORKLOAD_SETUP_H_
#define RECKON_SIM_RUN_WORKLOAD_SETUP_H_

#include <vector>

#include "absl/status/status.h"
#include "engine/engine.h"
#include "engine/manifests/load.h"
#include "sim/client/virtual_environment.h"
#include "sim/scenario.h"

namespace reckon::sim {

// With the admission plugins that count on the scenario's models.
Settings WithWorkloadAdmission(const Scenario& scenario, Settings settings);

// Makes what a cluster has before anyone uses it, such as default accounts, so
// that no run pays for that. It replaces the engine's observer.
absl::Status SetUpWorkloads(const Scenario& scenario,
                            const std::vector<Placement>& deferred,
                            Engine& engine, VirtualEnvironment& environment);

// The scenario as a log holds it, with the version of its models.
Value RecordedScenario(const Scenario& scenario);
// Gives `scenario` the version of the models that made a recorded run.
void UseRecordedModels(const Scenario& recorded, Scenario& scenario);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_WORKLOAD_SETUP_H_
