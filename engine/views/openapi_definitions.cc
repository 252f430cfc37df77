#include "engine/views/openapi_definitions.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/views/served_groups.h"
#include "model/base/enum_table.h"
#include "model/builtin/table.h"

namespace reckon {
namespace {

using Type = Schema::Type;

constexpr char kPreserveUnknown[] = "x-kubernetes-preserve-unknown-fields";

Value OfType(absl::string_view type) { return Value::Object({{"type", type}}); }

Value WithKind(const Value& definition, absl::string_view api_version,
               absl::string_view kind) {
  return definition.With("x-kubernetes-group-version-kind",
                         Value::Array({GroupVersionKind(api_version, kind)}));
}

// "io.k8s.api.apps.v1." or "com.example.v1.".
std::string PackageOf(const Kind& kind) {
  if (!kind.is_custom()) {
    return kind.schema->name.substr(0, kind.schema->name.rfind('.') + 1);
  }
  const std::vector<absl::string_view> labels = absl::StrSplit(kind.group, '.');
  return absl::StrCat(absl::StrJoin(labels.rbegin(), labels.rend(), "."), ".",
                      kind.version, ".");
}

Value SelfEncodedType(const Schema& schema, bool v3) {
  if (schema.type == Type::kString) {
    return OfType("string").With("format", "date-time");
  }
  const auto string_or = [&](absl::string_view type) {
    if (!v3) return OfType("string");
    return Value::Object(
        {{"oneOf", Value::Array({OfType(type), OfType("string")})}});
  };
  if (schema.type == Type::kIntOrString) {
    return string_or("integer").With("format", schema.format);
  }
  if (schema.format == "quantity") return string_or("number");
  // kubectl would hold a definition's defaults to any type given here.
  if (schema.format != "raw" || schema.go_type == "v1.JSON") {
    return Value::Object();
  }
  return OfType("object");
}

std::string PatchStrategy(const Schema::Field& field) {
  std::vector<absl::string_view> parts;
  if (field.schema->patch_merge) parts.emplace_back("merge");
  if (field.patch_retain_keys) parts.emplace_back("retainKeys");
  if (field.patch_replace) parts.emplace_back("replace");
  return absl::StrJoin(parts, ",");
}

// Leaves out what v2 cannot say, and what would make kubectl refuse an object
// that the server accepts.
Value LoosenedForV2(Value node) {
  const bool nullable = node["nullable"].as_bool();
  if (nullable || node[kPreserveUnknown].as_bool()) {
    node = node.Without("properties").Without("items");
    if (nullable || node["type"] == "object") node = node.Without("type");
  }
  if (node["type"] == "array" && !node.Has("items"))
    node = node.Without("type");
  for (const char* key :
       {"allOf", "anyOf", "oneOf", "not", "nullable", "default"}) {
    node = node.Without(key);
  }
  std::vector<Value> required;
  for (const Value& name : node["required"].items()) {
    if (!node["properties"][name.as_string()]["nullable"].as_bool()) {
      required.push_back(name);
    }
  }
  if (required.empty()) return node.Without("required");
  return node.With("required", Value::Array(std::move(required)));
}

}  // namespace

Value OpenApiDefinitions::ReferToKind(const Kind& kind) {
  if (!kind.is_custom()) return ReferToBuiltinKind(kind.api_version, kind.kind);
  const std::string name = PackageOf(kind) + kind.kind;
  if (!definitions_.contains(name)) {
    const Value& root = DefinedVersion(kind)["schema"]["openAPIV3Schema"];
    const Value schema = !v3_ && root[kPreserveUnknown].as_bool()
                             ? OfType("object")
                             : CustomNode(root, /*is_resource=*/true);
    definitions_[name] = WithKind(schema, kind.api_version, kind.kind);
  }
  return Reference(name);
}

Value OpenApiDefinitions::ReferToList(const Kind& kind) {
  const std::string name = PackageOf(kind) + kind.list_kind;
  const Value list =
      OfType("object")
          .With("required", Value::Array({"items"}))
          .WithPath({"properties", "items"},
                    OfType("array").With("items", ReferToKind(kind)));
  definitions_[name] = WithKind(WithResourceFields(list, "ListMeta"),
                                kind.api_version, kind.list_kind);
  return Reference(name);
}

Value OpenApiDefinitions::ReferToBuiltinKind(absl::string_view api_version,
                                             absl::string_view kind) {
  const Schema* schema = FindBuiltinSchema(api_version, kind, release_);
  if (schema == nullptr) return nullptr;
  Value reference = ReferToType(schema->name);
  Value& definition = definitions_[schema->name];
  definition = WithKind(definition, api_version, kind);
  return reference;
}

Value OpenApiDefinitions::ReferToMeta(absl::string_view type) {
  return ReferToType(
      absl::StrCat("io.k8s.apimachinery.pkg.apis.meta.v1.", type));
}

Value OpenApiDefinitions::ToValue() const {
  std::vector<Member> members;
  members.reserve(definitions_.size());
  for (const auto& [name, schema] : definitions_) {
    members.push_back({name, schema});
  }
  return Value::Object(std::move(members));
}

Value OpenApiDefinitions::Reference(absl::string_view name) const {
  return Value::Object(
      {{"$ref",
        absl::StrCat(v3_ ? "#/components/schemas/" : "#/definitions/", name)}});
}

Value OpenApiDefinitions::ReferToType(absl::string_view name) {
  // Entered before it is built, since a type may contain itself.
  const auto [entry, is_new] = definitions_.try_emplace(std::string(name));
  if (is_new) entry->second = BuiltinType(*FindBuiltinType(name, release_));
  return Reference(name);
}

Value OpenApiDefinitions::BuiltinType(const Schema& schema) {
  if (!schema.format.empty()) return SelfEncodedType(schema, v3_);
  std::vector<Member> properties;
  std::vector<Value> required;
  for (const Schema::Field& field : schema.fields) {
    properties.push_back({field.name, BuiltinField(field)});
    if (field.required) required.emplace_back(field.name);
  }
  Value type = OfType("object");
  if (!properties.empty()) {
    type = type.With("properties", Value::Object(std::move(properties)));
  }
  if (!required.empty()) {
    type = type.With("required", Value::Array(std::move(required)));
  }
  return schema.atomic_map ? type.With("x-kubernetes-map-type", "atomic")
                           : type;
}

Value OpenApiDefinitions::BuiltinField(const Schema::Field& field) {
  const Schema& schema = *field.schema;
  Value node = BuiltinNode(schema);
  if (const std::string strategy = PatchStrategy(field); !strategy.empty()) {
    node = node.With("x-kubernetes-patch-strategy", strategy);
  }
  if (!schema.patch_merge_key.empty()) {
    node = node.With("x-kubernetes-patch-merge-key", schema.patch_merge_key);
  }
  if (schema.name.empty()) return node;
  if (!schema.atomic_map &&
      FindBuiltinType(schema.name, release_)->atomic_map) {
    node = node.With("x-kubernetes-map-type", "granular");
  }
  if (!v3_) return node;
  if (!field.pointer && schema.type == Type::kObject) {
    node = node.With("default", Value::Object());
  }
  if (node.size() == 1) return node;
  // In v3 nothing may stand beside a $ref.
  return node.Without("$ref").With("allOf",
                                   Value::Array({Reference(schema.name)}));
}

Value OpenApiDefinitions::BuiltinNode(const Schema& schema) {
  if (!schema.name.empty()) return ReferToType(schema.name);
  if (schema.type == Type::kArray) {
    static constexpr auto kListTypes =
        MakeEnumTable<Schema::ListType>({{Schema::ListType::kAtomic, "atomic"},
                                         {Schema::ListType::kSet, "set"},
                                         {Schema::ListType::kMap, "map"}});
    const Value list =
        OfType("array")
            .With("items", BuiltinNode(*schema.items))
            .With("x-kubernetes-list-type", kListTypes[schema.list_type]);
    if (schema.list_map_keys.empty()) return list;
    return list.With("x-kubernetes-list-map-keys",
                     Value::Strings(schema.list_map_keys));
  }
  if (schema.type == Type::kObject) {
    const Value map = OfType("object").With("additionalProperties",
                                            BuiltinNode(*schema.additional));
    return schema.atomic_map ? map.With("x-kubernetes-map-type", "atomic")
                             : map;
  }
  Value scalar = OfType(schema.type == Type::kBoolean   ? "boolean"
                        : schema.type == Type::kInteger ? "integer"
                        : schema.type == Type::kNumber  ? "number"
                                                        : "string");
  if (!schema.format.empty()) scalar = scalar.With("format", schema.format);
  if (!schema.documented_values.empty()) {
    scalar = scalar.With("enum", Value::Strings(schema.documented_values));
  }
  return v3_ ? scalar.WithPathOrWithout({"default"}, schema.default_value)
             : scalar;
}

Value OpenApiDefinitions::CustomNode(Value node, bool is_resource) {
  if (!v3_) node = LoosenedForV2(node);
  if (node.Has("properties")) {
    std::vector<Member> properties;
    for (const Member& property : node["properties"].members()) {
      properties.push_back({property.name, CustomNode(property.value, false)});
    }
    node = node.With("properties", Value::Object(std::move(properties)));
  }
  for (const char* key : {"items", "additionalProperties"}) {
    if (node[key].is_object()) {
      node = node.With(key, CustomNode(node[key], false));
    }
  }
  if (v3_ && node["x-kubernetes-int-or-string"].as_bool() &&
      !node.Has("anyOf") && !node.Has("allOf")) {
    node =
        node.With("anyOf", Value::Array({OfType("integer"), OfType("string")}));
  }
  if (node["x-kubernetes-embedded-resource"].as_bool() && !is_resource &&
      (v3_ || !node[kPreserveUnknown].as_bool())) {
    is_resource = true;
    for (const char* name : {"kind", "apiVersion"}) {
      if (node["required"].Contains(name)) continue;
      node = node.With("required", node["required"].WithAppended(name));
    }
  }
  return is_resource ? WithResourceFields(node, "ObjectMeta") : node;
}

Value OpenApiDefinitions::WithResourceFields(const Value& node,
                                             absl::string_view metadata_type) {
  return node.With("properties",
                   node["properties"]
                       .With("apiVersion", OfType("string"))
                       .With("kind", OfType("string"))
                       .With("metadata", ReferToMeta(metadata_type)));
}

}  // namespace reckon
