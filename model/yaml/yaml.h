// YAML, read and written as kubectl does.

#ifndef RECKON_MODEL_YAML_YAML_H_
#define RECKON_MODEL_YAML_YAML_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

struct YamlDocument {
  Value value;
  int line = 0;  // Where its content starts, from 1.
  // Such as `line 5: key "a" already set in map`. The last one is kept.
  std::vector<std::string> duplicate_keys;
  // Where each entry of a top-level `items` starts, as far as is known.
  std::vector<int> item_lines;
  // From ParseEachYaml: why there is no value. `line` is then the fault's.
  std::string error;
};

// Every document that is not empty. JSON is YAML too. An error starts with
// "line N: ".
absl::StatusOr<std::vector<YamlDocument>> ParseYaml(absl::string_view text);

// The same, but a malformed document does not hide the others.
std::vector<YamlDocument> ParseEachYaml(absl::string_view text);

// One document, ending in a newline.
std::string ToYaml(const Value& value);

}  // namespace reckon

#endif  // RECKON_MODEL_YAML_YAML_H_
