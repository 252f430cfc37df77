// An input is a file of YAML documents.

#include "model/yaml/yaml.h"

#include <vector>

#include "absl/strings/match.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {

bool Try(absl::string_view input) {
  const absl::StatusOr<std::vector<YamlDocument>> all = ParseYaml(input);
  const std::vector<YamlDocument> each = ParseEachYaml(input);
  if (!all.ok()) {
    RECKON_CHECK(absl::StartsWith(all.status().message(), "line "));
    return false;
  }
  RECKON_CHECK(each.size() == all->size());
  for (size_t i = 0; i < each.size(); ++i) {
    const Value& value = (*all)[i].value;
    CheckEqual("both readers agree", each[i].value, value);
    RECKON_CHECK(each[i].error.empty() && each[i].line == (*all)[i].line);
    CheckEqual("it reads back from JSON", Json(ToJson(value)), value);
    CheckEqual("it reads back from YAML",
               ParseYaml(ToYaml(value)).value().at(0).value, value);
  }
  return true;
}

}  // namespace reckon::fuzz
