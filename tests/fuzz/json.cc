// An input is JSON text.

#include <string>

#include "model/yaml/yaml.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {

bool Try(absl::string_view input) {
  JsonNotes notes;
  const absl::StatusOr<Value> value = ParseJson(input, &notes);
  const absl::StatusOr<Value> merged =
      ParseJson(input, nullptr, {.merge_repeated_objects = true});
  RECKON_CHECK(merged.ok() == value.ok());
  if (!value.ok()) {
    RECKON_CHECK(notes.error_offset <= input.size());
    return false;
  }
  if (notes.duplicate_fields.empty())
    CheckEqual("only repeated keys merge", *merged, *value);
  const std::string text = ToJson(*value);
  CheckEqual("compact text reads back", Json(text), *value);
  CheckEqual("the text is canonical", ToJson(Json(text)), text);
  CheckEqual("indented text reads back", Json(ToIndentedJson(*value)), *value);

  const Value holder = value->is_null() ? Value::Array({nullptr}) : *value;
  CheckEqual("it reads back from YAML",
             ParseYaml(ToYaml(holder)).value().at(0).value, holder);
  return true;
}

}  // namespace reckon::fuzz
