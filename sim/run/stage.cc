#include "sim/run/stage.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "engine/history/cluster_setup.h"
#include "engine/history/history.h"
#include "engine/manifests/service_addresses.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "model/json.h"
#include "model/object.h"
#include "sim/client/outside.h"
#include "sim/client/seed.h"
#include "sim/run/accounts.h"
#include "sim/run/unserved_webhooks.h"
#include "sim/run/workload_setup.h"

namespace reckon::sim {
namespace {

using Identity = std::pair<Type, NamespacedName>;

Identity IdentityOf(const Value& object) {
  return {Type::Of(object), NamespacedName::Of(object)};
}

// Appends the events of `from` that come before `end`.
absl::Status Copy(const EventLog& from, uint64_t end, MemoryLog& to) {
  absl::Status appended;
  RECKON_RETURN_IF_ERROR(from.Scan(1, [&](const proto::Event& event) {
    if (event.sequence() >= end) return false;
    appended = to.Append({&event, 1});
    return appended.ok();
  }));
  return appended;
}

bool HoldSameObjects(const State& left, const State& right) {
  bool same = left.resource_version() == right.resource_version();
  left.ForAll([&](const ObjectKey& key, const Value& object) {
    same = same && right.Get(key) == object;
  });
  return same;
}

// Does nothing if today's rules loaded the same cluster.
absl::Status StartFrom(const MemoryLog& recorded, Stage& stage) {
  RECKON_ASSIGN_OR_RETURN(const Moment moment,
                          MomentAtEvent(recorded, recorded.head()));
  if (recorded.head() == stage.log.head() &&
      HoldSameObjects(moment.state, stage.engine->state())) {
    return absl::OkStatus();
  }
  const Settings settings = stage.engine->settings();
  stage.engine.reset();
  stage.log = MemoryLog();
  RECKON_RETURN_IF_ERROR(Copy(recorded, recorded.head() + 1, stage.log));
  RECKON_ASSIGN_OR_RETURN(stage.engine,
                          Engine::Open(stage.log, stage.environment, settings));
  std::set<ObjectKey> placed;
  RECKON_RETURN_IF_ERROR(recorded.Scan(1, [&](const proto::Event& event) {
    if (event.has_write()) placed.insert(ToObjectKey(event.key()));
    return true;
  }));
  std::erase_if(stage.deferred, [&](const Placement& placement) {
    const auto [type, name] = IdentityOf(placement.object);
    const Kind* kind =
        stage.engine->catalog()->FindKind(type.api_version, type.kind);
    return kind == nullptr || placed.contains(kind->KeyOf(name.ns, name.name));
  });
  return stage.engine->Settle();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Stage>> Stage::Prepare(
    Scenario scenario, const std::vector<Program>& programs) {
  auto stage = std::make_unique<Stage>();
  RECKON_ASSIGN_OR_RETURN(stage->assertions, Assertions::Compile(scenario));
  RECKON_ASSIGN_OR_RETURN(scenario.service_accounts,
                          FindAccounts(programs, scenario));
  RECKON_ASSIGN_OR_RETURN(const Release release, scenario.cluster.Resolve());
  RECKON_ASSIGN_OR_RETURN(
      stage->engine,
      Engine::Open(stage->log, stage->environment,
                   WithWorkloadAdmission(scenario, {.release = release})));
  stage->engine->SetObserver(
      [environment = &stage->environment](const Change& change) {
        environment->Observe(change);
      });
  std::vector<Value> objects = scenario.objects;
  if (scenario.outside) objects.push_back(OutsideDefinition());
  // The user's Services need their addresses as much as a dump's do.
  for (const Step& step : scenario.steps) {
    for (const Value& object : step.objects()) {
      const Value range = RangeNeededBy(*stage->engine, object);
      if (!range.is_null()) objects.insert(objects.begin(), range);
    }
  }
  RECKON_ASSIGN_OR_RETURN(
      Seeded seeded,
      SeedObjects(*stage->engine, objects,
                  {.sources = scenario.sources, .simulated = true}));
  stage->deferred = std::move(seeded.deferred);
  RECKON_RETURN_IF_ERROR(SetUpWorkloads(scenario, stage->deferred,
                                        *stage->engine, stage->environment));
  if (scenario.recorded_start) {
    RECKON_RETURN_IF_ERROR(StartFrom(*scenario.recorded_start, *stage));
  }
  // The log has every object inline, where an undefined kind is an error.
  std::set<Type> undefined;
  for (const Value& object : seeded.undefined) {
    undefined.insert(Type::Of(object));
  }
  std::erase_if(scenario.objects, [&](const Value& object) {
    return undefined.contains(Type::Of(object));
  });
  stage->scenario_json = ToJson(RecordedScenario(scenario));
  stage->scenario = std::move(scenario);
  for (std::string& note : seeded.notes) stage->AddNote(std::move(note));
  return stage;
}

absl::StatusOr<std::unique_ptr<Stage>> Stage::With(Scenario other) {
  auto stage = std::make_unique<Stage>();
  RECKON_ASSIGN_OR_RETURN(stage->assertions, Assertions::Compile(other));
  stage->log = log.Fork();
  stage->engine = engine->Fork(stage->log, stage->environment);
  stage->deferred = deferred;
  stage->scenario_json = ToJson(RecordedScenario(other));
  stage->scenario = std::move(other);
  return stage;
}

void Stage::AddNote(std::string note) {
  std::vector<std::string>& notes = scenario.notes;
  if (std::find(notes.begin(), notes.end(), note) == notes.end()) {
    notes.push_back(std::move(note));
  }
}

absl::StatusOr<Scenario> ScenarioForReplay(Scenario scenario,
                                           const Scenario& recorded,
                                           const EventLog& log,
                                           uint64_t start) {
  if (recorded.is_derived() && !scenario.is_derived()) {
    scenario.steps = recorded.steps;
    scenario.invariants.clear();
    scenario.expectations.clear();
  }
  RECKON_ASSIGN_OR_RETURN(const ClusterSetup setup, ReadSetup(log));
  scenario.cluster = {setup.release.version(), setup.release.switched_gates()};
  if (!recorded.service_accounts) scenario.service_accounts.emplace();
  UseRecordedModels(recorded, scenario);
  std::map<Identity, Value> logged;
  for (const Value& object : recorded.objects) {
    logged[IdentityOf(object)] = object;
  }
  for (Manifest& source : scenario.sources) {
    const auto found = logged.find(IdentityOf(source.object));
    if (!source.is_random || found == logged.end()) continue;
    for (Value& object : scenario.objects) {
      if (object.SameAs(source.object)) object = found->second;
    }
    source.object = found->second;
  }
  // A driver has its CRDs converted, which an older one did not ask for.
  const auto same = [](const Value& now, const Value& then) {
    return now == then ||
           (IsConvertedByScheme(now) && !IsConvertedByScheme(then) &&
            now.WithoutPath({"spec", "conversion"}) ==
                then.WithoutPath({"spec", "conversion"}));
  };
  if (!std::equal(scenario.objects.begin(), scenario.objects.end(),
                  recorded.objects.begin(), recorded.objects.end(), same)) {
    return scenario;
  }
  auto prefix = std::make_shared<MemoryLog>();
  RECKON_RETURN_IF_ERROR(Copy(log, start, *prefix));
  scenario.objects = recorded.objects;
  scenario.recorded_start = std::move(prefix);
  return scenario;
}

}  // namespace reckon::sim
