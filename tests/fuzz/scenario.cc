// An input is a scenario file.

#include "sim/scenario.h"

#include "model/json.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {

bool Try(absl::string_view input) {
  // Those would be read from the disk.
  const absl::StatusOr<sim::Scenario> scenario =
      input.find('/') == input.npos && input.find("..") == input.npos
          ? sim::ParseScenario(input, "/nonexistent")
          : absl::InvalidArgumentError("it may name a file");
  if (!scenario.ok()) return false;
  // A log holds it in the first form, and a report prints the second.
  const Value stored = ScenarioToValue(*scenario);
  for (const std::string& text :
       {ToJson(stored), sim::ScenarioYaml(ScenarioAsWritten(*scenario))}) {
    const absl::StatusOr<sim::Scenario> again = sim::ParseScenario(text);
    RECKON_CHECK(again.ok());
    RECKON_CHECK(ScenarioToValue(*again) == stored);
  }
  return true;
}

}  // namespace reckon::fuzz
