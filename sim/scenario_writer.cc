// Writes a scenario in the form of a file.

#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "model/json.h"
#include "model/yaml/yaml.h"
#include "sim/scenario.h"

namespace reckon::sim {
namespace {

Value AssertionToValue(const Assertion& assertion) {
  Value item =
      Value::Object({{"name", assertion.name}, {"rule", assertion.rule}});
  if (!assertion.each) return item;
  const Value subject = assertion.each->New(assertion.only);
  return assertion.only.name.empty()
             ? item.With("each", subject.Without("metadata"))
             : item.With("object", subject);
}

Value AssertionsToValue(const std::vector<Assertion>& assertions) {
  std::vector<Value> items;
  for (const Assertion& assertion : assertions) {
    if (!assertion.rule.empty()) items.push_back(AssertionToValue(assertion));
  }
  return Value::Array(std::move(items));
}

Value ArgumentOf(const Step& step) {
  if (step.is_request())
    return step.others.empty() ? step.object : Value::Array(step.objects());
  if (step.kind == Step::Kind::kWait)
    return absl::FormatDuration(step.duration);
  if (step.kind == Step::Kind::kSettle) return nullptr;
  // A function cannot be written, so it stands as a rule that holds.
  Assertion condition = step.condition;
  if (condition.rule.empty()) condition.rule = "true";
  return AssertionToValue(condition);
}

Value StepToValue(const Step& step) {
  Value value = Value().With(kStepNames[step.kind], ArgumentOf(step));
  const auto set = [&](bool is_set, absl::string_view key, const Value& part) {
    if (is_set) value = value.With(key, part);
  };
  set(!step.propagation.empty(), "propagation", step.propagation);
  set(!step.json_patch.is_null(), "jsonPatch", step.json_patch);
  set(!step.selector.empty(), "selector", step.selector);
  set(step.limit > 0, "limit", step.limit);
  set(step.kind == Step::Kind::kWaitFor, "timeout",
      absl::FormatDuration(step.duration));
  if (step.refusal)
    set(true, "refused", step.refusal->empty() ? Value(true) : *step.refusal);
  if (step.derived) set(true, "derived", kVariantNames[*step.derived]);
  return value;
}

// On one line, with quotes only where they are needed.
std::string FlowYaml(const Value& value) {
  std::vector<std::string> parts;
  for (const Value& item : value.items()) parts.push_back(FlowYaml(item));
  for (const Member& member : value.members())
    parts.push_back(FlowYaml(member.name) + ": " + FlowYaml(member.value));
  if (value.is_array()) return "[" + absl::StrJoin(parts, ", ") + "]";
  if (value.is_object()) return "{" + absl::StrJoin(parts, ", ") + "}";
  const absl::string_view text = value.as_string();
  const bool plain = !text.empty() &&
                     text.find_first_of(",[]{}:?") == text.npos &&
                     absl::StripSuffix(ToYaml(value), "\n") == text;
  return plain ? std::string(text) : ToJson(value);
}

std::string StepYaml(const Value& step) {
  std::string verb;
  std::string rest;
  for (const Member& member : step.members()) {
    const std::string line =
        absl::StrCat(member.key(), ": ", FlowYaml(member.value), "\n");
    if (kStepNames.Find(member.key())) {
      verb = member.value.is_null() ? member.name.copy_string() + "\n" : line;
    } else {
      absl::StrAppend(&rest, "    ", line);
    }
  }
  return absl::StrCat("  - ", verb, rest);
}

}  // namespace

Value ScenarioToValue(const Scenario& scenario) {
  std::vector<Value> steps;
  for (const Step& step : scenario.steps) steps.push_back(StepToValue(step));
  std::vector<Value> waivers;
  for (const Waiver& waiver : scenario.waivers)
    waivers.push_back(waiver.ToValue());
  std::vector<std::string> ignored = scenario.ignored_fields;
  ignored.insert(ignored.end(), scenario.framework_fields.begin(),
                 scenario.framework_fields.end());
  Value value =
      Value::Object({{"name", scenario.name},
                     {"objects", Value::Array(scenario.objects)},
                     {"steps", Value::Array(std::move(steps))},
                     {"invariants", AssertionsToValue(scenario.invariants)},
                     {"expect", AssertionsToValue(scenario.expectations)},
                     {"waive", Value::Array(std::move(waivers))},
                     {"ignore", Value::Strings(ignored)},
                     {"election", Value::Strings(scenario.election)},
                     {"outside", scenario.outside},
                     {"quiet", absl::FormatDuration(scenario.quiet)}});
  for (const KindTraits& kind : scenario.kinds) {
    Value traits = kind.type.New({})
                       .Without("metadata")
                       .With("varies", Value::Strings(kind.varies));
    if (!kind.paused.empty()) traits = traits.With("paused", kind.paused);
    value = value.With("kinds", value["kinds"].WithAppended(traits));
  }
  if (scenario.faults) {
    std::vector<Value> faults;
    for (const ChoiceKind kind : *scenario.faults) {
      faults.emplace_back(ChoiceKindName(kind));
    }
    value = value.With("faults", Value::Array(std::move(faults)));
  }
  if (scenario.service_accounts) {
    for (const auto& [process, account] : *scenario.service_accounts) {
      value = process.empty()
                  ? value.With("serviceAccount", account)
                  : value.WithPath({"serviceAccount", process}, account);
    }
  }
  return value.WithPathOrWithout({"workloads"}, scenario.workloads);
}

Value ScenarioAsWritten(const Scenario& scenario) {
  std::vector<Value> steps;
  for (const Step& step : scenario.steps) {
    const Value value = StepToValue(step);
    steps.push_back(step.files.is_null()
                        ? value
                        : value.With(kStepNames[step.kind], step.files));
  }
  Value document = scenario.document.With("steps", Value::Array(steps));
  if (scenario.invariants.empty()) document = document.Without("invariants");
  if (scenario.expectations.empty()) document = document.Without("expect");
  return document.Without("name");
}

std::string ScenarioYaml(const Value& document) {
  std::string text;
  const Value settings = document.Without("steps");
  for (const Member& member : settings.members()) {
    if (!member.value.item(0).is_object()) {
      absl::StrAppend(&text, member.key(), ": ", FlowYaml(member.value), "\n");
      continue;
    }
    absl::StrAppend(&text, member.key(), ":\n");
    for (const Value& item : member.value.items())
      absl::StrAppend(&text, "  - ", FlowYaml(item), "\n");
  }
  absl::StrAppend(&text,
                  document["steps"].empty() ? "steps: []\n" : "steps:\n");
  for (const Value& step : document["steps"].items()) text += StepYaml(step);
  return text;
}

}  // namespace reckon::sim
