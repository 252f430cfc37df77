#include "server/driver/greeting.h"

#include <string>
#include <utility>

#include "model/check.h"
#include "model/json.h"

namespace reckon {
namespace {

absl::StatusOr<sim::Scenario> ScenarioOf(const Value& greeting) {
  if (greeting["scenario"].empty() && greeting["scenarioText"].empty()) {
    return absl::InvalidArgumentError("no scenario was given");
  }
  RECKON_ASSIGN_OR_RETURN(
      sim::Scenario scenario,
      greeting["scenario"].empty()
          ? sim::ParseScenario(greeting["scenarioText"].as_string())
          : sim::LoadScenario(greeting["scenario"].copy_string()));
  if (!greeting["name"].empty()) scenario.name = greeting["name"].copy_string();
  for (const Value& path : greeting["ignore"].items()) {
    scenario.ignored_fields.push_back(path.copy_string());
  }
  scenario.outside |= greeting["outside"].as_bool();
  if (greeting["files"].empty()) return scenario;
  RECKON_ASSIGN_OR_RETURN(
      const sim::Scenario extra,
      sim::ParseScenario(ToJson(Value().With("files", greeting["files"]))));
  scenario.objects.insert(scenario.objects.begin(), extra.objects.begin(),
                          extra.objects.end());
  scenario.sources.insert(scenario.sources.end(), extra.sources.begin(),
                          extra.sources.end());
  return scenario;
}

std::vector<sim::Program> ProgramsOf(const Value& greeting) {
  std::vector<sim::Program> programs;
  for (const Value& each : greeting["programs"].items()) {
    const bool webhooks = each["webhooks"].as_bool();
    sim::Program& program = programs.emplace_back(
        sim::Program{.name = each["name"].copy_string(),
                     .trusted = each["trusted"].as_bool() || webhooks,
                     .webhooks = webhooks});
    for (const Value& service : each["services"].items()) {
      program.services.push_back(service.copy_string());
    }
  }
  if (programs.empty()) programs.push_back({"operator"});
  return programs;
}

}  // namespace

absl::StatusOr<Setup> ReadGreeting(const Value& greeting, Channel& channel) {
  RECKON_ASSIGN_OR_RETURN(sim::Scenario scenario, ScenarioOf(greeting));
  return Setup{std::move(scenario), ProgramsOf(greeting)};
}

}  // namespace reckon
