#include "cli/commands/schema.h"

#include "cli/output/terminal.h"

namespace reckon {

Command SchemaCommand() {
  return {
      .name = "schema",
      .summary = "Print the JSON Schema of scenarios, for an editor",
      .examples = {"reckon schema > scenario.schema.json"},
      .run = [](const Arguments&) -> absl::StatusOr<Exit> {
        Print(ScenarioSchema());
        return Exit::kSuccess;
      },
  };
}

}  // namespace reckon
