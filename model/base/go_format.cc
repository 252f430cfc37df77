#include "model/base/go_format.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "model/base/enum_table.h"
#include "model/json.h"
#include "model/meta/field_error.h"

namespace reckon {

std::string GoText(const Value& value) {
  if (value.is_null()) return "<nil>";
  if (value.is_string()) return value.copy_string();
  if (!value.is_array() && !value.is_object()) return ToJson(value);
  std::vector<std::string> parts;
  for (const Value& item : value.items()) parts.push_back(GoText(item));
  for (const Member& member : value.members()) {
    parts.push_back(absl::StrCat(member.key(), ":", GoText(member.value)));
  }
  return absl::StrCat(value.is_object() ? "map[" : "[",
                      absl::StrJoin(parts, " "), "]");
}

std::string GoSyntax(const Value& value) {
  if (value.is_null()) return "interface {}(nil)";
  if (value.is_string()) return Quoted(value.as_string());
  if (!value.is_array() && !value.is_object()) return ToJson(value);
  std::vector<std::string> parts;
  for (const Value& item : value.items()) parts.push_back(GoSyntax(item));
  for (const Member& member : value.members()) {
    parts.push_back(
        absl::StrCat(Quoted(member.key()), ":", GoSyntax(member.value)));
  }
  return absl::StrCat(GoTypeName(value), "{", absl::StrJoin(parts, ", "), "}");
}

absl::string_view GoTypeName(const Value& value) {
  static constexpr auto kNames = MakeEnumTable<Value::Type>(
      {{Value::Type::kNull, "<nil>"},
       {Value::Type::kBool, "bool"},
       {Value::Type::kInt, "int64"},
       {Value::Type::kDouble, "float64"},
       {Value::Type::kString, "string"},
       {Value::Type::kArray, "[]interface {}"},
       {Value::Type::kObject, "map[string]interface {}"}});
  return kNames[value.type()];
}

absl::string_view GoJsonTypeName(const Value& value) {
  if (value.is_bool()) return "bool";
  return value.is_number() ? "number" : value.type_name();
}

std::string GoJson(const Value& value) {
  std::string text = ToJson(value);
  if (text.find_first_of("<>&") == std::string::npos) return text;
  return absl::StrReplaceAll(
      text, {{"<", "\\u003c"}, {">", "\\u003e"}, {"&", "\\u0026"}});
}

}  // namespace reckon
