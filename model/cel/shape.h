// A schema as CEL sees it: how to read a value, its type, and how large it can
// be.

#ifndef RECKON_MODEL_CEL_SHAPE_H_
#define RECKON_MODEL_CEL_SHAPE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/cel/type.h"
#include "model/schema.h"

namespace reckon::cel {

struct Shape {
  enum class Form {
    kPreserved,
    kIntOrString,
    kBool,
    kInt,
    kDouble,
    kString,
    kBytes,
    kDuration,
    kDate,
    kDateTime,
    kList,
    kMap,
    kObject,
  };
  struct Field {
    std::string name;  // As in JSON.
    std::unique_ptr<const Shape> shape;
  };

  // Of an object's field or a map's value, by its JSON name. May be null.
  const Shape* Member(absl::string_view key) const;
  // Of the field that an expression selects with `identifier`, if it has a
  // type.
  const Shape* Selected(absl::string_view identifier) const;

  Form form = Form::kPreserved;
  // Absent where the schema gives none: expressions cannot name such a value.
  std::optional<Type> type;
  std::string name;
  bool nullable = false;
  // In bytes, items or entries.
  uint64_t max_size = 0;
  uint64_t min_json_bytes = 2;

  std::vector<Field> fields;             // In order of name.
  std::unique_ptr<const Shape> element;  // Of a list or a map.
  Schema::ListType list_type = Schema::ListType::kAtomic;
  std::vector<std::string> list_map_keys;
};

// What tells an item of a set or a map list from the others.
std::string ItemIdentity(const Shape& list, const Value& item);

// Whether CEL keeps the word for itself.
bool IsReservedWord(absl::string_view word);

// The identifier for a property: "max__dash__age" for "max-age". Nothing if it
// has none.
std::optional<std::string> EscapeName(absl::string_view name);
// The reverse. Nothing if an escape is unknown.
std::optional<std::string> UnescapeName(absl::string_view identifier);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_SHAPE_H_
