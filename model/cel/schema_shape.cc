#include "model/cel/schema_shape.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "model/base/text_set.h"
#include "model/json.h"

namespace reckon::cel {
namespace {

using Form = Shape::Form;

// What is left of a request within quotes, brackets or braces.
constexpr uint64_t kMaxContentBytes = kMaxRequestBytes - 2;
constexpr uint64_t kMaxBytesPerCharacter = 4;

uint64_t Bound(const CustomSchema& schema, absl::string_view keyword,
               uint64_t otherwise, uint64_t unit = 1) {
  const Value& bound = schema.source[keyword];
  if (!bound.is_int()) return otherwise;
  return static_cast<uint64_t>(std::max<int64_t>(bound.as_int(), 0)) * unit;
}

void Describe(Shape& shape, Form form, Kind kind, uint64_t min_json_bytes,
              uint64_t max_size = 0) {
  shape.form = form;
  shape.type = kind;
  shape.min_json_bytes = min_json_bytes;
  shape.max_size = max_size;
}

void DescribeString(const CustomSchema& schema, Shape& shape) {
  if (schema.format == "byte") {
    Describe(shape, Form::kBytes, Kind::kBytes, 2,
             Bound(schema, "maxLength", kMaxContentBytes));
  } else if (schema.format == "duration") {
    Describe(shape, Form::kDuration, Kind::kDuration, 3, 32);
  } else if (schema.format == "date") {
    Describe(shape, Form::kDate, Kind::kTimestamp, 12, 12);
  } else if (schema.format == "date-time") {
    Describe(shape, Form::kDateTime, Kind::kTimestamp, 21, 32);
  } else {
    const Value& choices = schema.source["enum"];
    uint64_t longest = choices.empty() ? kMaxContentBytes : 0;
    for (const Value& choice : choices.items()) {
      longest = std::max<uint64_t>(longest, choice.as_string().size());
    }
    Describe(shape, Form::kString, Kind::kString, 2,
             Bound(schema, "maxLength", longest, kMaxBytesPerCharacter));
  }
}

void DescribeList(const CustomSchema& schema, Shape& shape) {
  if (schema.elements == nullptr) return;
  shape.form = Form::kList;
  shape.list_type = schema.list_type;
  shape.list_map_keys = schema.list_map_keys;
  shape.element = ShapeOf(*schema.elements, shape.name + ".@idx");
  if (!shape.element->type) return;
  shape.type = Type(Kind::kList, {*shape.element->type});
  // Each item takes a comma too.
  shape.max_size =
      Bound(schema, "maxItems",
            kMaxContentBytes / (shape.element->min_json_bytes + 1));
}

void DescribeMap(const CustomSchema& schema, Shape& shape) {
  shape.form = Form::kMap;
  shape.element = ShapeOf(*schema.values, shape.name + ".@elem");
  if (!shape.element->type) return;
  shape.type = Type(Kind::kMap, {Kind::kString, *shape.element->type});
  // Each entry takes a quoted key of two bytes, a colon and a comma too.
  shape.max_size =
      Bound(schema, "maxProperties",
            kMaxContentBytes / (shape.element->min_json_bytes + 6));
}

bool Declares(const CustomSchema& schema, absl::string_view name,
              Schema::Type type) {
  const CustomSchema* property = schema.FindProperty(name);
  return property != nullptr && property->type == type;
}

// Unless a resource's schema declares every property that a resource shows,
// plain ones take their places.
std::vector<CustomSchema::Property> ShownProperties(
    const CustomSchema& schema) {
  using enum Schema::Type;
  std::vector<CustomSchema::Property> shown = schema.properties;
  if (!schema.is_resource ||
      (Declares(schema, "apiVersion", kString) &&
       Declares(schema, "kind", kString) &&
       Declares(schema, "metadata", kObject) &&
       Declares(*schema.FindProperty("metadata"), "name", kString) &&
       Declares(*schema.FindProperty("metadata"), "generateName", kString))) {
    return shown;
  }
  static const auto& plain = *new auto(CompileSchema(Json(R"({"properties": {
    "apiVersion": {"type": "string"},
    "kind": {"type": "string"},
    "metadata": {"type": "object", "properties": {
      "name": {"type": "string"}, "generateName": {"type": "string"}}}}})")));
  std::erase_if(shown, [](const auto& property) {
    return IsResourceField(property.name);
  });
  shown.insert(shown.end(), plain->properties.begin(), plain->properties.end());
  std::sort(shown.begin(), shown.end(),
            [](const auto& left, const auto& right) {
              return left.name < right.name;
            });
  return shown;
}

void DescribeObject(const CustomSchema& schema, Shape& shape) {
  Describe(shape, Form::kObject, Kind::kObject, 2);
  shape.type->shape = &shape;
  const TextSet required = TextsOf(schema.required_members);
  for (const auto& [name, property] : ShownProperties(schema)) {
    std::unique_ptr<const Shape> member =
        ShapeOf(*property, absl::StrCat(shape.name, ".", name));
    if (member->type && property->default_value.is_null() &&
        required.contains(name)) {
      // With two quotes, a colon and a comma.
      shape.min_json_bytes += name.size() + member->min_json_bytes + 4;
    }
    shape.fields.push_back({std::string(name), std::move(member)});
  }
}

}  // namespace

std::unique_ptr<const Shape> ShapeOf(const CustomSchema& schema,
                                     std::string name) {
  auto shape = std::make_unique<Shape>();
  shape->name = std::move(name);
  shape->nullable = schema.nullable;
  switch (schema.type) {
    case Schema::Type::kAny:
      break;
    case Schema::Type::kIntOrString:
      Describe(
          *shape, Form::kIntOrString, Kind::kDyn, 1,
          Bound(schema, "maxLength", kMaxContentBytes, kMaxBytesPerCharacter));
      break;
    case Schema::Type::kBoolean:
      Describe(*shape, Form::kBool, Kind::kBool, 4);
      break;
    case Schema::Type::kInteger:
      Describe(*shape, Form::kInt, Kind::kInt, 1);
      break;
    case Schema::Type::kNumber:
      Describe(*shape, Form::kDouble, Kind::kDouble, 1);
      break;
    case Schema::Type::kString:
      DescribeString(schema, *shape);
      break;
    case Schema::Type::kArray:
      DescribeList(schema, *shape);
      break;
    case Schema::Type::kObject:
      if (schema.values != nullptr) {
        DescribeMap(schema, *shape);
      } else {
        DescribeObject(schema, *shape);
      }
      break;
  }
  return shape;
}

}  // namespace reckon::cel
