// Reads scenario files.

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

namespace reckon::sim {
namespace {

namespace fs = std::filesystem;

absl::Status Bad(absl::string_view where, absl::string_view why) {
  return absl::InvalidArgumentError(absl::StrCat(where, ": ", why));
}

absl::Status CheckKeys(const Value& value, absl::string_view where,
                       absl::Span<const absl::string_view> known) {
  if (!value.is_object()) return Bad(where, "expected a mapping");
  for (const Member& member : value.members()) {
    if (std::find(known.begin(), known.end(), member.key()) == known.end()) {
      return Bad(absl::StrCat(where, where.empty() ? "" : ".", member.key()),
                 absl::StrCat("unknown key; the keys are ",
                              absl::StrJoin(known, ", ")));
    }
  }
  return absl::OkStatus();
}

// Appends `parse(item, where)` for each item of an optional list.
template <typename Item, typename Parse>
absl::Status ParseList(const Value& document, absl::string_view key,
                       Parse parse, std::vector<Item>& items) {
  const Value& list = document[key];
  if (!list.is_null() && !list.is_array()) return Bad(key, "expected a list");
  for (size_t index = 0; index < list.size(); ++index) {
    RECKON_ASSIGN_OR_RETURN(
        Item item, parse(list.item(index), absl::StrCat(key, "[", index, "]")));
    items.push_back(std::move(item));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ParseText(const Value& value,
                                      absl::string_view where) {
  if (!value.is_string()) return Bad(where, "expected a string");
  return value.copy_string();
}

absl::StatusOr<absl::Duration> ParseDuration(const Value& value,
                                             absl::string_view where) {
  absl::Duration duration;
  if (!absl::ParseDuration(value.as_string(), &duration) ||
      duration <= absl::ZeroDuration() ||
      duration == absl::InfiniteDuration()) {
    return Bad(where, "expected a duration such as 30s or 1h");
  }
  return duration;
}

absl::StatusOr<Value> ParseObject(const Value& value, absl::string_view where) {
  if (const std::string fault = FaultOfObject(value); !fault.empty())
    return Bad(where, fault);
  if (NameOf(value).empty()) return Bad(where, "metadata.name not set");
  return value;
}

absl::StatusOr<Step> ParseStep(const Value& value, absl::string_view where) {
  if (value == "settle") return Step::Settle();
  RECKON_RETURN_IF_ERROR(
      CheckKeys(value, where,
                {"apply", "patch", "delete", "settle", "wait", "propagation"}));
  const Value verbs =
      value.Has("delete") ? value.Without("propagation") : value;
  if (verbs.size() != 1 || verbs.Has("propagation")) {
    return Bad(where, "expected one of apply, patch, delete, settle and wait");
  }
  if (value.Has("propagation") && !value["propagation"].is_string()) {
    return Bad(absl::StrCat(where, ".propagation"),
               "expected Background, Foreground or Orphan");
  }
  const Member& verb = verbs.members().front();
  Step step = {.kind = kStepNames.Find(verb.key()).value(),
               .propagation = value["propagation"].copy_string()};
  if (step.is_request()) {
    RECKON_ASSIGN_OR_RETURN(step.object, ParseObject(verb.value, where));
  } else if (step.kind == Step::Kind::kWait) {
    RECKON_ASSIGN_OR_RETURN(step.duration, ParseDuration(verb.value, where));
  }
  return step;
}

absl::StatusOr<Assertion> ParseAssertion(const Value& value,
                                         absl::string_view where) {
  RECKON_RETURN_IF_ERROR(CheckKeys(value, where, {"name", "rule", "each"}));
  if (!value["name"].is_string() || !value["rule"].is_string()) {
    return Bad(where, "an assertion needs a name and a rule");
  }
  Assertion assertion = {.name = value["name"].copy_string(),
                         .rule = value["rule"].copy_string()};
  if (value.Has("each")) {
    RECKON_RETURN_IF_ERROR(CheckKeys(
        value["each"], absl::StrCat(where, ".each"), {"apiVersion", "kind"}));
    if (const std::string fault = FaultOfObject(value["each"]); !fault.empty())
      return Bad(absl::StrCat(where, ".each"), fault);
    assertion.each = Type::Of(value["each"]);
  }
  return assertion;
}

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
    return Bad(where, "an empty waiver would accept everything");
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
                                    const Kustomizer& kustomize) {
  if (!value.is_object()) return Bad("scenario", "expected a mapping");
  RECKON_RETURN_IF_ERROR(
      CheckKeys(value, "",
                {"name", "files", "objects", "steps", "invariants", "expect",
                 "waive", "ignore", "kinds", "faults", "election", "outside",
                 "workloads", "quiet"}));
  Scenario scenario;
  RECKON_RETURN_IF_ERROR(ParseSettings(value, scenario));
  RECKON_RETURN_IF_ERROR(
      ParseList(value, "objects", ParseObject, scenario.objects));
  for (const Value& object : scenario.objects) {
    scenario.sources.push_back({.object = object, .is_inline = true});
  }
  RECKON_ASSIGN_OR_RETURN(const Reading files,
                          ReadFiles(value["files"], directory, kustomize));
  AddFiles(files, scenario);
  RECKON_RETURN_IF_ERROR(ParseList(value, "steps", ParseStep, scenario.steps));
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
  note("steps", scenario.steps);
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

}  // namespace

absl::StatusOr<Scenario> ParseScenario(absl::string_view yaml,
                                       const std::string& directory,
                                       const Kustomizer& kustomize) {
  RECKON_ASSIGN_OR_RETURN(const std::vector<YamlDocument> documents,
                          ParseYaml(yaml));
  if (documents.size() != 1) {
    return Bad("scenario", "expected one document; name manifests in `files`");
  }
  if (!documents[0].duplicate_keys.empty()) {
    return absl::InvalidArgumentError(documents[0].duplicate_keys[0]);
  }
  absl::StatusOr<Scenario> scenario =
      ScenarioOf(documents[0].value, directory, kustomize);
  if (scenario.ok()) return scenario;
  return WithLineOfField(scenario.status(), yaml);
}

absl::StatusOr<Scenario> LoadScenario(const std::string& path,
                                      const Kustomizer& kustomize) {
  const absl::StatusOr<std::string> text = ReadInput(path);
  if (!text.ok()) return Bad(path, text.status().message());
  absl::StatusOr<Scenario> scenario =
      ParseScenario(*text, fs::path(path).parent_path().string(), kustomize);
  if (!scenario.ok()) return Bad(path, scenario.status().message());
  NotePlaces(path, *text, *scenario);
  if (scenario->name == Scenario().name) {
    scenario->name = fs::path(path).stem().string();
  }
  return scenario;
}

absl::StatusOr<Reading> ReadFiles(const Value& files,
                                  const std::string& directory,
                                  const Kustomizer& kustomize) {
  std::vector<Source> sources;
  RECKON_RETURN_IF_ERROR(ParseList(
      Value().With("files", files), "files",
      [&](const Value& entry, absl::string_view where) {
        absl::StatusOr<Source> source = ParseSource(entry, directory);
        if (!source.ok()) source = Bad(where, source.status().message());
        return source;
      },
      sources));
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
