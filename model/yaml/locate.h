// Finding the line that a complaint about a parsed document is about.

#ifndef RECKON_MODEL_YAML_LOCATE_H_
#define RECKON_MODEL_YAML_LOCATE_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace reckon {

// Puts "line N: " before an error that starts with a field of the mapping in
// `text`, as "steps[2].wait: expected a duration" does. Any other status is
// left alone. `root` is what the error puts before every field, and `text` must
// have passed ParseYaml.
absl::Status WithLineOfField(absl::Status status, absl::string_view text,
                             absl::string_view root = "");

// For each key of that mapping, the line of each item of its list.
std::map<std::string, std::vector<int>> LinesOfItems(absl::string_view text);

}  // namespace reckon

#endif  // RECKON_MODEL_YAML_LOCATE_H_
