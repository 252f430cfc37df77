#include "model/crd/custom_schema.h"

#include <algorithm>
#include <deque>
#include <list>
#include <mutex>
#include <string>

#include "model/base/text_set.h"
#include "model/builtin/table.h"

namespace reckon {
namespace {

constexpr size_t kRememberedSchemas = 256;

Schema::Type TypeOf(const Value& source) {
  using enum Schema::Type;
  if (source["x-kubernetes-int-or-string"].as_bool()) return kIntOrString;
  const absl::string_view type = source["type"].as_string();
  if (type == "string") return kString;
  if (type == "object") return kObject;
  if (type == "array") return kArray;
  if (type == "integer") return kInteger;
  if (type == "boolean") return kBoolean;
  return type == "number" ? kNumber : kAny;
}

CustomSchema::Range RangeOf(const Value& min, const Value& max) {
  CustomSchema::Range range;
  if (min.is_int()) range.min = min.as_int();
  if (max.is_int()) range.max = max.as_int();
  return range;
}

std::optional<CustomSchema::Bound> BoundOf(const Value& limit,
                                           const Value& exclusive) {
  if (!limit.is_number()) return std::nullopt;
  return CustomSchema::Bound{limit.as_double(), exclusive.as_bool()};
}

void SetField(Schema& schema, absl::string_view name, const Schema* type) {
  const auto place = std::partition_point(
      schema.fields.begin(), schema.fields.end(),
      [&](const Schema::Field& field) { return field.name < name; });
  if (place != schema.fields.end() && place->name == name) {
    place->schema = type;
  } else {
    schema.fields.insert(place, {.name = std::string(name), .schema = type});
  }
}

// Owns the nodes and patterns of one document.
class Document {
 public:
  explicit Document(const Value& source) {
    Compile(source, /*is_root=*/true);
    nodes_.front().pattern_instructions = patterns_.instructions();
  }

  const CustomSchema& root() const { return nodes_.front(); }

 private:
  const CustomSchema* Compile(const Value& source, bool is_root = false) {
    CustomSchema& node = nodes_.emplace_back();
    node.source = source;
    node.type = TypeOf(source);
    node.format = source["format"].copy_string();
    node.nullable = source["nullable"].as_bool();
    node.default_value = source["default"];
    node.preserve_unknown_fields =
        source["x-kubernetes-preserve-unknown-fields"].as_bool();
    node.embedded_resource = source["x-kubernetes-embedded-resource"].as_bool();
    node.is_resource = is_root || node.embedded_resource;
    node.has_defaults = !node.default_value.is_null();
    node.has_embedded_resources = node.embedded_resource;
    CompileConstraints(source, node);
    CompileMembers(source, node);
    CompileItems(source, node);
    return &node;
  }

  void CompileConstraints(const Value& source, CustomSchema& node) {
    node.length = RangeOf(source["minLength"], source["maxLength"]);
    node.item_count = RangeOf(source["minItems"], source["maxItems"]);
    node.member_count =
        RangeOf(source["minProperties"], source["maxProperties"]);
    node.minimum = BoundOf(source["minimum"], source["exclusiveMinimum"]);
    node.maximum = BoundOf(source["maximum"], source["exclusiveMaximum"]);
    if (const Value& factor = source["multipleOf"]; factor.is_number()) {
      node.multiple_of = factor.as_double();
    }
    if (const Value& text = source["pattern"]; !text.empty()) {
      node.pattern = &patterns_.Compile(text.as_string());
    }
    node.format_check = FindFormat(node.format);
    node.allowed_values = source["enum"];
    node.required_members = source["required"];
    node.all_of = CompileEach(source["allOf"]);
    node.any_of = CompileEach(source["anyOf"]);
    node.one_of = CompileEach(source["oneOf"]);
    if (source["not"].is_object()) node.negated = Compile(source["not"]);
  }

  std::vector<const CustomSchema*> CompileEach(const Value& sources) {
    std::vector<const CustomSchema*> nodes;
    for (const Value& each : sources.items()) nodes.push_back(Compile(each));
    return nodes;
  }

  void CompileMembers(const Value& source, CustomSchema& node) {
    node.atomic_map = source["x-kubernetes-map-type"].as_string() == "atomic";
    const TextSet required = TextsOf(node.required_members);
    for (const Member& member : source["properties"].members()) {
      const CustomSchema* child = Compile(member.value);
      node.properties.push_back({member.key(), child});
      if (!child->default_value.is_null()) {
        node.defaulted.push_back({member.key(), child});
      }
      node.fields.push_back({.name = std::string(member.key()),
                             .schema = child,
                             .required = required.contains(member.key())});
      Inherit(*child, node);
    }
    const Value& additional = source["additionalProperties"];
    if (additional.is_object()) {
      node.additional = node.values = Compile(additional);
      Inherit(*node.values, node);
    } else if (additional.is_bool()) {
      node.allows_any_member = additional.as_bool();
      if (additional.as_bool()) node.additional = &anything_;
    }
    node.has_undeclared_members |= node.preserve_unknown_fields ||
                                   node.is_resource || additional.is_bool();
    if (node.is_resource) {
      if (!node.FindField("apiVersion")) SetField(node, "apiVersion", &text_);
      if (!node.FindField("kind")) SetField(node, "kind", &text_);
      SetField(node, "metadata", &ObjectMetaSchema());
    }
  }

  void CompileItems(const Value& source, CustomSchema& node) {
    const absl::string_view type = source["x-kubernetes-list-type"].as_string();
    if (type == "set") node.list_type = Schema::ListType::kSet;
    if (type == "map") node.list_type = Schema::ListType::kMap;
    node.has_unique_lists |= node.list_type != Schema::ListType::kAtomic;
    for (const Value& key : source["x-kubernetes-list-map-keys"].items()) {
      node.list_map_keys.push_back(key.copy_string());
    }
    if (!source["items"].is_object()) return;
    node.items = node.elements = Compile(source["items"]);
    Inherit(*node.elements, node);
    if (type != "map") node.has_undeclared_members = false;
  }

  static void Inherit(const CustomSchema& child, CustomSchema& parent) {
    parent.has_defaults |= child.has_defaults;
    parent.has_embedded_resources |= child.has_embedded_resources;
    parent.has_unique_lists |= child.has_unique_lists;
    parent.has_undeclared_members |= child.has_undeclared_members;
  }

  std::deque<CustomSchema> nodes_;
  PatternSet patterns_;
  const Schema text_{.type = Schema::Type::kString};
  const Schema anything_{.nullable = true, .preserve_unknown_fields = true};
};

}  // namespace

const CustomSchema* CustomSchema::FindProperty(absl::string_view key) const {
  const auto found = std::partition_point(
      properties.begin(), properties.end(),
      [&](const Property& property) { return property.name < key; });
  return found != properties.end() && found->name == key ? found->schema
                                                         : nullptr;
}

std::shared_ptr<const CustomSchema> CompileSchema(const Value& open_api) {
  static std::mutex mutex;
  static auto& recent = *new std::list<std::shared_ptr<const CustomSchema>>;
  const std::lock_guard lock(mutex);
  const auto found =
      std::find_if(recent.begin(), recent.end(),
                   [&](const auto& root) { return root->source == open_api; });
  if (found != recent.end()) {
    recent.splice(recent.begin(), recent, found);
  } else {
    const auto document = std::make_shared<const Document>(open_api);
    recent.emplace_front(document, &document->root());
    if (recent.size() > kRememberedSchemas) recent.pop_back();
  }
  return recent.front();
}

bool IsResourceField(absl::string_view key) {
  return key == "metadata" || key == "apiVersion" || key == "kind";
}

}  // namespace reckon
