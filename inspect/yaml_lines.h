// YAML whose lines know where in the value they are.

#ifndef RECKON_INSPECT_YAML_LINES_H_
#define RECKON_INSPECT_YAML_LINES_H_

#include <string>
#include <vector>

#include "model/value.h"

namespace reckon {

struct YamlLine {
  std::string text;
  // Of the scalar on the line, or of the object or list that the line opens.
  std::string pointer;
};

std::vector<YamlLine> ToYamlLines(const Value& value);

}  // namespace reckon

#endif  // RECKON_INSPECT_YAML_LINES_H_
