// The shape of an object. One type serves built-in kinds and custom ones, for
// pruning, merging, field ownership, Protobuf decoding, CEL and OpenAPI.

#ifndef RECKON_MODEL_SCHEMA_H_
#define RECKON_MODEL_SCHEMA_H_

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// Schemas point at each other, in cycles too. Built-in ones last for ever, and
// a definition's as long as its kinds.
struct Schema {
  enum class Type {
    kAny,
    kObject,
    kArray,
    kString,
    kInteger,
    kNumber,
    kBoolean,
    kIntOrString,
  };
  enum class ListType { kAtomic, kSet, kMap };

  struct Field {
    std::string name;
    const Schema* schema = nullptr;
    bool required = false;

    // The rest is known for built-in kinds only.
    bool omit_empty = false;
    bool omit_zero = false;
    bool pointer = false;  // In Go, so that zero and absent differ.
    bool patch_retain_keys = false;
    bool patch_replace = false;  // A strategic patch replaces it whole.
    // Its Protobuf number, after those of the structs that JSON inlines.
    std::vector<int> proto_path;
  };

  // Null if the object declares no such field.
  const Field* FindField(absl::string_view field_name) const {
    // A scan rejects most names by length alone, which beats bisecting a few.
    if (fields.size() <= 48) {
      for (const Field& field : fields) {
        if (field.name == field_name) return &field;
      }
      return nullptr;
    }
    const auto found = std::partition_point(
        fields.begin(), fields.end(),
        [&](const Field& field) { return field.name < field_name; });
    return found != fields.end() && found->name == field_name ? &*found
                                                              : nullptr;
  }

  // The schema of an object's member: its field's, else `additional`.
  const Schema* MemberSchema(absl::string_view key) const {
    const Field* field = FindField(key);
    return field != nullptr ? field->schema : additional;
  }

  Type type = Type::kAny;
  // A built-in type's OpenAPI name: "io.k8s.api.core.v1.PodSpec".
  std::string name;
  // In built-in kinds: "int32", "int64", "double", "byte" (base64), and these
  // for the Go types that encode themselves:
  //   kString       "date-time", "micro-time"
  //   kIntOrString  "int-or-string"
  //   kAny          "quantity": a string or a number
  //                 "raw": any JSON, owned whole (RawExtension, FieldsV1, JSON)
  //                 "schema-or-array", "schema-or-bool", "schema-or-strings":
  //                 the unions of JSONSchemaProps, which is their `items`
  std::string format;
  // A built-in type as Go's errors name it: "[]v1.Container".
  std::string go_type;
  // The values that OpenAPI lists for a built-in string. Not enforced.
  std::vector<std::string> documented_values;
  bool nullable = false;
  // Null if there is none. For built-in kinds this is what OpenAPI declares,
  // which completes the keys of list items; their real defaults are code.
  Value default_value;

  // Objects.
  std::vector<Field> fields;           // In order of name.
  const Schema* additional = nullptr;  // Of a map's values.
  bool preserve_unknown_fields = false;
  bool embedded_resource = false;
  bool atomic_map = false;  // One manager owns it whole.

  // Arrays.
  const Schema* items = nullptr;
  ListType list_type = ListType::kAtomic;
  std::vector<std::string> list_map_keys;
  bool patch_merge = false;  // A strategic patch merges it.
  std::string patch_merge_key;

  // In a definition, the OpenAPI node that this came from, with its bounds,
  // patterns, enums and rules.
  Value source;
};

}  // namespace reckon

#endif  // RECKON_MODEL_SCHEMA_H_
