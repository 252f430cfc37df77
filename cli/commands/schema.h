// reckon schema: the JSON Schema of scenario files.

#ifndef RECKON_CLI_COMMANDS_SCHEMA_H_
#define RECKON_CLI_COMMANDS_SCHEMA_H_

#include "absl/strings/string_view.h"
#include "cli/arguments/command.h"

namespace reckon {

Command SchemaCommand();

// Embedded from docs/scenario.schema.json.
absl::string_view ScenarioSchema();

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_SCHEMA_H_
