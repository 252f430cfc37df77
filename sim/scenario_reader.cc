// Reads scenario files.

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/actors/workloads/config.h"
#include "engine/manifests/files.h"
#include "model/json.h"
#include "model/yaml/locate.h"
#include "model/yaml/yaml.h"
#include "sim/client/seed.h"
#include "sim/scenario.h"
#include "sim/scenario_fields.h"
#include "sim/step_reader.h"

namespace reckon::sim {
namespace {

namespace fs = std::filesystem;

using fields::Bad;
using fields::CheckKeys;
using fields::ParseAssertion;
using fields::ParseDuration;
using fields::ParseList;
using fields::ParseObject;
using fields::ParseText;

absl::StatusOr<ChoiceKind> ParseFault(const Value& value,
                                      absl::string_view where) {
  if (const auto kind = ParseChoiceKind(value.as_string())) return *kind;
  std::vector<absl::string_view> names;
  for (const ChoiceKind kind : AllChoiceKinds()) {
    names.push_back(ChoiceKindName(kind));
  }
  return Bad(where,
             absl::StrCat("unknown fault ", ToJson(value), "; the faults are ",
                          absl::StrJoin(names, ", ")));
}

absl::StatusOr<Waiver> ParseWaiver(const Value& value,
                                   absl::string_view where) {
  if (value.is_string()) return Waiver(value.copy_string());
  RECKON_RETURN_IF_ERROR(
      CheckKeys(value, where, {"finding", "kind", "object", "field", "actor"}));
  if (value.empty())
    return Bad(where,
               "an empty waiver would accept everything; set finding, kind, "
               "object, field or actor");
  Waiver waiver;
  for (const auto& [key, part] : kWaiverParts) {
    if (!value.Has(key)) continue;
    if (value[key].as_string().empty())
      return Bad(absl::StrCat(where, ".", key),
                 "expected a string that is not empty");
    waiver.*part = value[key].copy_string();
  }
  return waiver;
}

// An empty path would cover every field.
absl::StatusOr<std::string> ParsePath(const Value& value,
                                      absl::string_view where) {
  RECKON_ASSIGN_OR_RETURN(std::string path, ParseText(value, where));
  if (path.find_first_not_of(" .{}") == path.npos)
    return Bad(where, "expected a path, such as status.polls");
  return path;
}

absl::StatusOr<KindTraits> ParseKindTraits(const Value& value,
                                           absl::string_view where) {
  RECKON_RETURN_IF_ERROR(
      CheckKeys(value, where, {"apiVersion", "kind", "paused", "varies"}));
  if (const std::string fault = FaultOfObject(value); !fault.empty())
    return Bad(where, fault);
  KindTraits traits = {Type::Of(value)};
  if (value.Has("paused")) {
    RECKON_ASSIGN_OR_RETURN(
        traits.paused,
        ParseText(value["paused"], absl::StrCat(where, ".paused")));
  }
  const std::string varies = absl::StrCat(where, ".varies");
  RECKON_RETURN_IF_ERROR(ParseList(Value().With(varies, value["varies"]),
                                   varies, ParsePath, traits.varies));
  return traits;
}

absl::StatusOr<std::map<std::string, std::string>> ParseAccounts(
    const Value& value) {
  std::map<std::string, std::string> accounts;
  if (value == "none") return accounts;
  const Value by_process = value.is_object() ? value : Value().With("", value);
  for (const Member& member : by_process.members()) {
    if (member.value.as_string().empty()) {
      return Bad("serviceAccount",
                 "expected a name, namespace/name or none, or a mapping from "
                 "process names to those");
    }
    accounts[member.name.copy_string()] = member.value.copy_string();
  }
  return accounts;
}

absl::StatusOr<ReleaseChoice> ParseCluster(const Value& value) {
  if (value.is_null()) return ReleaseChoice();
  RECKON_RETURN_IF_ERROR(
      CheckKeys(value, "cluster", {"kubernetesVersion", "featureGates"}));
  // Without quotes it is a number.
  const Value& version = value["kubernetesVersion"];
  ReleaseChoice choice = {version.is_string() || version.is_null()
                              ? version.copy_string()
                              : ToJson(version)};
  if (const auto release = choice.Resolve(); !release.ok())
    return Bad("cluster.kubernetesVersion", release.status().message());
  const Value& gates = value["featureGates"];
  if (!gates.is_null() && !gates.is_object())
    return Bad("cluster.featureGates",
               "expected a mapping from gates to true or false");
  for (const Member& gate : gates.members()) {
    if (!gate.value.is_bool())
      return Bad(absl::StrCat("cluster.featureGates.", gate.key()),
                 "expected true or false");
    choice = choice.OverriddenBy(
        {.gates = absl::StrCat(gate.key(), "=", ToJson(gate.value))});
  }
  return choice;
}

absl::Status ParseSettings(const Value& value, Scenario& scenario) {
  if (value.Has("name")) {
    RECKON_ASSIGN_OR_RETURN(scenario.name, ParseText(value["name"], "name"));
  }
  if (value.Has("quiet")) {
    RECKON_ASSIGN_OR_RETURN(scenario.quiet,
                            ParseDuration(value["quiet"], "quiet"));
  }
  if (value.Has("faults")) {
    std::vector<ChoiceKind> faults;
    RECKON_RETURN_IF_ERROR(ParseList(value, "faults", ParseFault, faults));
    scenario.faults.emplace(faults.begin(), faults.end());
  }
  if (value.Has("variants")) {
    std::vector<VariantKind> variants;
    RECKON_RETURN_IF_ERROR(
        ParseList(value, "variants", fields::ParseVariant, variants));
    scenario.variants.emplace(variants.begin(), variants.end());
  }
  if (value.Has("serviceAccount")) {
    RECKON_ASSIGN_OR_RETURN(scenario.service_accounts,
                            ParseAccounts(value["serviceAccount"]));
  }
  if (value.Has("outside") && !value["outside"].is_bool()) {
    return Bad("outside", "expected true or false");
  }
  scenario.outside = value["outside"].as_bool();
  if (value.Has("workloads")) {
    scenario.workloads =
        value["workloads"].is_null() ? Value::Object() : value["workloads"];
    RECKON_RETURN_IF_ERROR(WorkloadConfig::Parse(scenario.workloads).status());
  }
  RECKON_RETURN_IF_ERROR(
      ParseList(value, "waive", ParseWaiver, scenario.waivers));
  RECKON_RETURN_IF_ERROR(
      ParseList(value, "kinds", ParseKindTraits, scenario.kinds));
  RECKON_RETURN_IF_ERROR(
      ParseList(value, "ignore", ParsePath, scenario.ignored_fields));
  return ParseList(value, "election", ParseText, scenario.election);
}

absl::StatusOr<Scenario> ScenarioOf(const Value& value,
                                    const std::string& directory,
                                    const Kustomizer& kustomize,
                                    const ReleaseChoice& cluster,
                                    const std::vector<std::string>& places) {
  if (!value.is_object()) return Bad("scenario", "expected a mapping");
  RECKON_RETURN_IF_ERROR(CheckKeys(
      value, "",
      {"name", "files", "objects", "steps", "invariants", "expect", "waive",
       "ignore", "kinds", "faults", "election", "outside", "workloads", "quiet",
       "variants", "serviceAccount", "cluster"}));
  Scenario scenario = {.document = value};
  RECKON_RETURN_IF_ERROR(ParseSettings(value, scenario));
  RECKON_ASSIGN_OR_RETURN(const ReleaseChoice own,
                          ParseCluster(value["cluster"]));
  scenario.cluster = own.OverriddenBy(cluster);
  const absl::StatusOr<Release> release = scenario.cluster.Resolve();
  if (!release.ok()) return Bad("cluster", release.status().message());
  RECKON_RETURN_IF_ERROR(
      ParseList(value, "objects", ParseObject, scenario.objects));
  for (const Value& object : scenario.objects) {
    scenario.sources.push_back({.object = object, .is_inline = true});
  }
  RECKON_ASSIGN_OR_RETURN(
      const Reading files,
      ReadFiles(value["files"], directory, kustomize, *release));
  AddFiles(files, scenario);
  RECKON_ASSIGN_OR_RETURN(
      scenario.steps,
      ParseSteps(value["steps"], places,
                 [&](const Value& path) -> absl::StatusOr<std::vector<Value>> {
                   RECKON_ASSIGN_OR_RETURN(
                       const Reading read,
                       ReadFiles(Value::Array({path}), directory, kustomize,
                                 *release));
                   return ObjectsOf(read.manifests);
                 }));
  RECKON_RETURN_IF_ERROR(
      ParseList(value, "invariants", ParseAssertion, scenario.invariants));
  RECKON_RETURN_IF_ERROR(
      ParseList(value, "expect", ParseAssertion, scenario.expectations));
  return scenario;
}

// For the errors that only running it shows.
void NotePlaces(const std::string& path, absl::string_view text,
                Scenario& scenario) {
  auto lines_under = LinesOfItems(text);
  const auto note = [&](const char* key, auto& items) {
    const std::vector<int>& lines = lines_under[key];
    for (size_t i = 0; i < std::min(lines.size(), items.size()); ++i)
      items[i].place = absl::StrCat(path, ":", lines[i], ": ");
  };
  note("invariants", scenario.invariants);
  note("expect", scenario.expectations);
  const std::vector<int>& lines = lines_under["objects"];
  size_t next = 0;
  for (Manifest& source : scenario.sources) {
    if (!source.is_inline || next == lines.size()) continue;
    source.file = path;
    source.line = lines[next++];
  }
}

// "step 3: wait: ..." for "steps[2].wait: ...", since reports count from 1.
absl::Status CountingStepsFromOne(const absl::Status& error) {
  static const LazyRE2 kIndex = {R"(((?:line \d+: )?)steps\[(\d+)\](?:\.|: ))"};
  re2::StringPiece rest(error.message().data(), error.message().size());
  std::string message;
  std::string line;
  for (size_t index = 0; RE2::Consume(&rest, *kIndex, &line, &index);)
    absl::StrAppend(&message, line, "step ", index + 1, ": ");
  return absl::Status(error.code(), message + std::string(rest));
}

// `path` is empty if the text is from no file.
absl::StatusOr<Scenario> ReadScenario(absl::string_view yaml,
                                      const std::string& directory,
                                      const Kustomizer& kustomize,
                                      const ReleaseChoice& cluster,
                                      const std::string& path) {
  RECKON_ASSIGN_OR_RETURN(const std::vector<YamlDocument> documents,
                          ParseYaml(yaml));
  if (documents.size() != 1) {
    return Bad("scenario", "expected one document; name manifests in `files`");
  }
  if (!documents[0].duplicate_keys.empty()) {
    return absl::InvalidArgumentError(documents[0].duplicate_keys[0]);
  }
  std::vector<std::string> places;
  if (!path.empty()) {
    auto lines_under = LinesOfItems(yaml);
    for (const int line : lines_under["steps"])
      places.push_back(absl::StrCat(path, ":", line, ": "));
  }
  absl::StatusOr<Scenario> scenario =
      ScenarioOf(documents[0].value, directory, kustomize, cluster, places);
  if (scenario.ok()) return scenario;
  return CountingStepsFromOne(WithLineOfField(scenario.status(), yaml));
}

}  // namespace

absl::StatusOr<Scenario> ParseScenario(absl::string_view yaml,
                                       const std::string& directory,
                                       const Kustomizer& kustomize,
                                       const ReleaseChoice& cluster) {
  return ReadScenario(yaml, directory, kustomize, cluster, "");
}

absl::StatusOr<Scenario> LoadScenario(const std::string& path,
                                      const Kustomizer& kustomize,
                                      const ReleaseChoice& cluster) {
  const absl::StatusOr<std::string> text = ReadInput(path);
  if (!text.ok()) return Bad(path, text.status().message());
  absl::StatusOr<Scenario> scenario = ReadScenario(
      *text, fs::path(path).parent_path().string(), kustomize, cluster, path);
  if (!scenario.ok()) return Bad(path, scenario.status().message());
  NotePlaces(path, *text, *scenario);
  if (scenario->name == Scenario().name) {
    scenario->name = fs::path(path).stem().string();
  }
  return scenario;
}

absl::StatusOr<Reading> ReadFiles(const Value& files,
                                  const std::string& directory,
                                  const Kustomizer& kustomize,
                                  Release release) {
  std::vector<Source> sources;
  RECKON_RETURN_IF_ERROR(ParseList(
      Value().With("files", files), "files",
      [&](const Value& entry, absl::string_view where) {
        absl::StatusOr<Source> source = ParseSource(entry, directory);
        if (!source.ok()) source = Bad(where, source.status().message());
        return source;
      },
      sources));
  for (Source& source : sources) source.kubernetes = release;
  Reading reading = ReadManifests(sources, kustomize);
  RECKON_RETURN_IF_ERROR(ObjectsOf(reading.manifests).status());
  return reading;
}

void AddFiles(const Reading& files, Scenario& scenario) {
  const auto prepend = [](const auto& first, auto& all) {
    all.insert(all.begin(), first.begin(), first.end());
  };
  std::vector<Value> objects;
  objects.reserve(files.manifests.size());
  for (const Manifest& each : files.manifests) objects.push_back(each.object);
  prepend(objects, scenario.objects);
  prepend(files.manifests, scenario.sources);
  prepend(files.notes, scenario.notes);
}

}  // namespace reckon::sim
