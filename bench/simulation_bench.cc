// Requests a second in a whole search: scheduler, faults, controllers and
// checks. A read of a controller's own cache is no request.

#include <benchmark/benchmark.h>

#include <iostream>

#include "absl/strings/str_cat.h"
#include "bench/workload.h"
#include "examples/database/operator.h"
#include "model/event.pb.h"
#include "model/object.h"
#include "sim/controller/controllers.h"
#include "sim/search/report.h"
#include "sim/search/search.h"
#include "sim/search/simulator.h"

namespace reckon::bench {
namespace {

constexpr int kDeployments = 20;
constexpr int kRevisions = 10;

// Makes the one-label patch to each Deployment that lags its ConfigMap.
sim::Result Relabel(const sim::Client& client,
                    const sim::NamespacedName& name) {
  const ApiStatusOr<Value> config = client.Get(sim::kConfigMap, name);
  if (!config.ok()) return sim::IgnoreNotFound(config.status());
  const Value& revision = (*config)["data"]["revision"];
  ApiStatusOr<std::vector<Value>> deployments =
      client.List(sim::kDeployment, {.ns = name.ns});
  if (!deployments.ok()) return deployments.status();
  for (Value& deployment : *deployments) {
    if (LabelsOf(deployment)["revision"] == revision) continue;
    RECKON_RETURN_IF_ERROR(client.Patch(
        deployment, sim::Patch::Merge(Value().WithPath(
                        {"metadata", "labels", "revision"}, revision))));
  }
  return {};
}

void SetUpRelabeller(sim::Manager& manager) {
  const auto release = [](const sim::Client&, const Value&) {
    return std::vector<sim::NamespacedName>{{"default", "release"}};
  };
  manager.NewController("relabel")
      .For(sim::kConfigMap)
      .Watches(sim::kDeployment, sim::MapObjects(release))
      .Complete(Relabel);
}

sim::Scenario Releases() {
  sim::Scenario scenario;
  for (int index = 0; index < kDeployments; ++index)
    scenario.objects.push_back(Deployment(index));
  for (int revision = 1; revision <= kRevisions; ++revision) {
    scenario.steps.push_back(sim::Step::Apply(
        sim::kConfigMap.New({"default", "release"})
            .WithPath({"data", "revision"}, absl::StrCat(revision))));
  }
  return scenario;
}

// A search's workers keep their logs, so the same seeds are run here to count.
int64_t CountRequests(const sim::Scenario& scenario, const sim::Driver& driver,
                      uint64_t seeds) {
  const std::unique_ptr<sim::Simulator> simulator =
      sim::Simulator::Create(scenario, driver).value();
  int64_t requests = 0;
  const auto count = [&](const proto::Event& event) {
    requests += event.has_ask() && !event.read().cached() && !event.has_fault();
    return true;
  };
  for (uint64_t seed = 0; seed < seeds; ++seed)
    RECKON_CHECK(simulator->RunSeed(seed, {.on_event = count}).ok());
  return requests;
}

// The benchmark's argument is the number of workers.
void Measure(benchmark::State& state, const sim::Scenario& scenario,
             const sim::Driver& driver, uint64_t seeds, int64_t& requests) {
  if (requests == 0) requests = CountRequests(scenario, driver, seeds);
  for (auto _ : state) {
    const sim::Report report =
        sim::Search(
            scenario, driver,
            {.seeds = seeds, .workers = static_cast<int>(state.range(0))})
            .value();
    // Shrinking a finding would be timed as if it were the search.
    if (!report.failures.empty()) std::cerr << sim::ReportText(report);
    RECKON_CHECK(report.schedules == seeds && report.failures.empty());
  }
  state.SetItemsProcessed(state.iterations() * requests);
  state.counters["schedules_per_second"] = {
      static_cast<double>(seeds),
      benchmark::Counter::kIsIterationInvariantRate};
}

void SimulatePatches(benchmark::State& state) {
  static int64_t requests = 0;
  Measure(state, Releases(), sim::Controllers(SetUpRelabeller), Scaled(1000),
          requests);
}

void SimulateExample(benchmark::State& state) {
  static int64_t requests = 0;
  Measure(state, sim::LoadScenario("examples/database/scenario.yaml").value(),
          sim::Controllers(database::SetUpFixedOperator), Scaled(1000),
          requests);
}

BENCHMARK(SimulatePatches)->Arg(1)->Arg(2)->UseRealTime()->Iterations(1);
BENCHMARK(SimulateExample)->Arg(1)->UseRealTime()->Iterations(1);

}  // namespace
}  // namespace reckon::bench
