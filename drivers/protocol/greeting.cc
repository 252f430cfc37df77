#include "drivers/protocol/greeting.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "drivers/protocol/webhook_owners.h"
#include "model/base/check.h"

namespace reckon {
namespace {

// A driver that has kustomize's code spares its users the command.
Kustomizer KustomizerOf(const Value& greeting, Channel& channel) {
  if (!greeting["kustomizes"].as_bool()) return RunKustomize;
  return
      [&channel](const std::string& directory) -> absl::StatusOr<std::string> {
        channel.Send(
            Value::Object({{"do", "kustomize"}, {"directory", directory}}));
        RECKON_ASSIGN_OR_RETURN(const Value reply, channel.Receive());
        if (!reply.Has("fail")) return reply["yaml"].copy_string();
        return absl::InvalidArgumentError(
            absl::StrCat("kustomize failed: ", reply["fail"].as_string()));
      };
}

absl::StatusOr<sim::Scenario> ScenarioOf(const Value& greeting,
                                         const Kustomizer& kustomize) {
  if (greeting["scenario"].empty() && greeting["scenarioText"].empty()) {
    return absl::InvalidArgumentError("no scenario was given");
  }
  const ReleaseChoice cluster =
      ReleaseChoice{greeting["kubernetesVersion"].copy_string(),
                    greeting["featureGates"].copy_string()}
          .OverriddenBy(ReleaseChoice::FromEnvironment());
  RECKON_ASSIGN_OR_RETURN(
      sim::Scenario scenario,
      greeting["scenario"].empty()
          ? sim::ParseScenario(greeting["scenarioText"].as_string(), ".",
                               kustomize, cluster)
          : sim::LoadScenario(greeting["scenario"].copy_string(), kustomize,
                              cluster));
  if (!greeting["name"].empty()) scenario.name = greeting["name"].copy_string();
  for (const Value& path : greeting["ignore"].items()) {
    scenario.framework_fields.push_back(path.copy_string());
  }
  scenario.outside |= greeting["outside"].as_bool();
  return scenario;
}

sim::Program ProgramOf(const Value& given) {
  const bool webhooks = given["webhooks"].as_bool();
  sim::Program program = {.name = given["name"].copy_string(),
                          .trusted = given["trusted"].as_bool() || webhooks,
                          .webhooks = webhooks};
  for (const Value& service : given["services"].items()) {
    program.services.push_back(service.copy_string());
  }
  return program;
}

}  // namespace

absl::StatusOr<Setup> ReadGreeting(const Value& greeting, Channel& channel) {
  const Kustomizer kustomize = KustomizerOf(greeting, channel);
  Setup setup;
  RECKON_ASSIGN_OR_RETURN(setup.scenario, ScenarioOf(greeting, kustomize));
  RECKON_ASSIGN_OR_RETURN(const Release release,
                          setup.scenario.cluster.Resolve());
  RECKON_ASSIGN_OR_RETURN(
      const Reading common,
      sim::ReadFiles(greeting["files"], "", kustomize, release));
  const absl::Span<const Value> programs = greeting["programs"].items();
  std::vector<Reading> files;
  std::vector<Value> convertible;
  for (const Value& program : programs) {
    setup.programs.push_back(ProgramOf(program));
    convertible.push_back(program["convertible"]);
    RECKON_ASSIGN_OR_RETURN(
        files.emplace_back(),
        sim::ReadFiles(program["files"], "", kustomize, release));
    for (const Manifest& each : files.back().manifests)
      setup.programs.back().files.insert(each.file);
  }
  ClaimWebhooks(absl::MakeSpan(files), setup.programs);
  for (auto each = files.rbegin(); each != files.rend(); ++each) {
    sim::AddFiles(*each, setup.scenario);
  }
  sim::AddFiles(common, setup.scenario);
  ClaimConversions(convertible, files, setup.programs, setup.scenario);
  if (programs.empty()) setup.programs.push_back({"operator"});
  return setup;
}

}  // namespace reckon
