// Writes a scenario in the form of a file, for a log.

#include <utility>
#include <vector>

#include "sim/scenario.h"

namespace reckon::sim {
namespace {

Value AssertionsToValue(const std::vector<Assertion>& assertions) {
  std::vector<Value> items;
  for (const Assertion& assertion : assertions) {
    if (assertion.rule.empty()) continue;
    Value item =
        Value::Object({{"name", assertion.name}, {"rule", assertion.rule}});
    if (assertion.each) {
      item = item.With("each", assertion.each->New({}).Without("metadata"));
    }
    items.push_back(item);
  }
  return Value::Array(std::move(items));
}

Value StepToValue(const Step& step) {
  Value argument = step.object;
  if (step.kind == Step::Kind::kWait) {
    argument = absl::FormatDuration(step.duration);
  }
  const Value value = Value().With(kStepNames[step.kind], argument);
  return step.propagation.empty() ? value
                                  : value.With("propagation", step.propagation);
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
  return value.WithPathOrWithout({"workloads"}, scenario.workloads);
}

}  // namespace reckon::sim
