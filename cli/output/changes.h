// Differences on the terminal.

#ifndef RECKON_CLI_OUTPUT_CHANGES_H_
#define RECKON_CLI_OUTPUT_CHANGES_H_

#include <string>
#include <vector>

#include "cli/output/terminal.h"
#include "inspect/diff.h"
#include "model/value.h"

namespace reckon {

// "~ path: old -> new", "+ path: value" and "- path: value", indented.
void PrintDifferences(const std::vector<Difference>& differences);

// As YAML, with `lead` before each line.
void PrintYaml(const std::string& lead, const Value& value, Colour colour);

}  // namespace reckon

#endif  // RECKON_CLI_OUTPUT_CHANGES_H_
