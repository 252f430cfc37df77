// YAML for reading. kubectl's would escape a whole file for one emoji, tab or
// trailing space in it; this shows any text line by line.

#ifndef RECKON_UI_READABLE_YAML_H_
#define RECKON_UI_READABLE_YAML_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon::ui {

struct ReadableLine {
  // Printable but for tabs. A hidden text still has its number.
  std::string text;
  std::string pointer;  // As in YamlLine.
  // Whether it opens or is part of a text of several lines.
  bool in_file = false;
  std::optional<size_t> file_line;  // Among that text's FileLines.
};

std::vector<ReadableLine> ReadableYaml(const Value& value);

// None unless the value is a text with a line break.
std::vector<absl::string_view> FileLines(const Value& value);

}  // namespace reckon::ui

#endif  // RECKON_UI_READABLE_YAML_H_
