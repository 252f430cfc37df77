#include "model/crd/schema_checks.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "model/base/text_set.h"
#include "model/cel/rules.h"
#include "model/crd/formats.h"
#include "model/crd/trail.h"

namespace reckon {
namespace {

constexpr absl::string_view kListType = "x-kubernetes-list-type";
constexpr absl::string_view kListKeys = "x-kubernetes-list-map-keys";
constexpr absl::string_view kMapType = "x-kubernetes-map-type";
constexpr absl::string_view kEmbedded = "x-kubernetes-embedded-resource";
constexpr absl::string_view kPreserve = "x-kubernetes-preserve-unknown-fields";

// Calls visit(keyword, name, subschema, its trail). Only the members of
// `properties` and the like have a name.
template <typename Visit>
void ForEachSubschema(const Value& schema, const Trail& trail,
                      const Visit& visit) {
  for (const Member& entry : schema.members()) {
    const absl::string_view keyword = entry.key();
    const Trail below = trail.Child(keyword);
    if (keyword == "properties" || keyword == "definitions" ||
        keyword == "dependencies") {
      for (const Member& named : entry.value.members()) {
        visit(keyword, named.key(), named.value, below.Key(named.key()));
      }
    } else if (keyword == "items" || keyword == "additionalProperties" ||
               keyword == "not" || keyword == "allOf" || keyword == "anyOf" ||
               keyword == "oneOf") {
      if (entry.value.is_object()) visit(keyword, "", entry.value, below);
      for (size_t i = 0; i < entry.value.items().size(); ++i) {
        visit(keyword, "", entry.value.item(i), below.Index(i));
      }
    }
  }
}

// The keywords of each node, whether or not the schema is structural.
class KeywordChecker {
 public:
  struct Scope {
    bool is_root = false;
    bool inside_resource_field = false;
    std::string why_no_defaults;
  };

  void Check(const Value& schema, const Scope& scope, const Trail& trail) {
    CheckSupported(schema, trail);
    if (!schema["default"].is_null() && !scope.why_no_defaults.empty()) {
      Forbid(trail.path("default"), "must not be set " + scope.why_no_defaults);
    }
    if (scope.inside_resource_field && schema[kEmbedded].as_bool()) {
      Forbid(trail.path(kEmbedded), "must not be used inside of resource meta");
    }
    ForEachSubschema(schema, trail,
                     [&](absl::string_view keyword, absl::string_view name,
                         const Value& subschema, const Trail& below) {
                       Check(subschema, Enter(schema, scope, keyword, name),
                             below);
                     });
    CheckMapType(schema, trail);
    CheckListType(schema, trail);
  }

  // False if a keyword rules out reading the schema as a structural one.
  bool readable() const { return readable_; }
  bool names_dialect() const { return names_dialect_; }
  const FieldErrors& errors() const { return errors_; }

 private:
  static Scope Enter(const Value& schema, Scope scope,
                     absl::string_view keyword, absl::string_view name) {
    const bool is_root = std::exchange(scope.is_root, false);
    if (keyword == "additionalProperties" && scope.inside_resource_field) {
      scope.why_no_defaults =
          "inside additionalProperties applying to object metadata";
    }
    if (keyword == "properties" && IsResourceField(name) &&
        (is_root || schema[kEmbedded].as_bool())) {
      scope.inside_resource_field = true;
      if (is_root) scope.why_no_defaults = absl::StrCat("in top-level ", name);
    }
    return scope;
  }

  void CheckSupported(const Value& schema, const Trail& trail) {
    CheckChoice(schema, "type",
                {"array", "boolean", "integer", "number", "object", "string"},
                trail);
    for (const absl::string_view keyword :
         {"id", "additionalItems", "patternProperties", "definitions",
          "dependencies", "$ref"}) {
      if (!schema.Has(keyword)) continue;
      Forbid(trail.path(keyword), absl::StrCat(keyword, " is not supported"));
      readable_ = false;
    }
    if (schema.Has("$schema")) {
      names_dialect_ = true;
      readable_ = false;
    }
    if (schema["type"].as_string() == "null") {
      Forbid(trail.path("type"),
             "type cannot be set to null, use nullable as an alternative");
    }
    if (!schema["items"].items().empty()) {
      Forbid(trail.path("items"),
             "items must be a schema object and not an array");
      readable_ = false;
    }
    if (schema["uniqueItems"].as_bool()) {
      Forbid(trail.path("uniqueItems"),
             "uniqueItems cannot be set to true since the runtime complexity "
             "becomes quadratic");
    }
    if (schema.Has("additionalProperties") && !schema["properties"].empty() &&
        !schema["additionalProperties"].as_bool()) {
      Forbid(trail.path("additionalProperties"),
             "additionalProperties and properties are mutual exclusive");
    }
    if (!schema[kPreserve].as_bool(true)) {
      Invalid(trail.path(kPreserve), false, "must be true or undefined");
      readable_ = false;
    }
  }

  void CheckMapType(const Value& schema, const Trail& trail) {
    if (!schema.Has(kMapType)) return;
    Expect(schema, "type", "object", "if x-kubernetes-map-type is specified",
           trail);
    CheckChoice(schema, kMapType, {"atomic", "granular"}, trail);
  }

  void CheckListType(const Value& schema, const Trail& trail) {
    const absl::string_view type = schema[kListType].as_string();
    if (schema.Has(kListType) &&
        Expect(schema, "type", "array",
               "if x-kubernetes-list-type is specified", trail) &&
        type == "set") {
      CheckSetItems(schema["items"], trail.Child("items"));
    }
    CheckChoice(schema, kListType, {"atomic", "set", "map"}, trail);
    if (!schema[kListKeys].empty()) {
      Expect(schema, kListType, "map",
             "if x-kubernetes-list-map-keys is non-empty", trail);
    }
    if (type == "map") CheckMapList(schema, trail);
    if (type != "set" && type != "map") return;
    if (schema["items"]["nullable"].as_bool()) {
      Forbid(trail.path("items.nullable"),
             absl::StrCat("cannot be nullable when ", kListType, " is ", type));
    }
    if (type == "map") CheckKeysAreAlwaysSet(schema, trail);
  }

  void CheckSetItems(const Value& items, const Trail& trail) {
    constexpr absl::string_view kWhy =
        "must be atomic as item of a list with x-kubernetes-list-type=set";
    const absl::string_view type = items["type"].as_string();
    if (type == "array" && items.Has(kListType) &&
        items[kListType].as_string() != "atomic") {
      Invalid(trail.path(kListType), items[kListType], kWhy);
    }
    if (type == "object" && items[kMapType].as_string() != "atomic") {
      Invalid(trail.path(kMapType), items[kListType], kWhy);
    }
  }

  void CheckMapList(const Value& schema, const Trail& trail) {
    const Value& keys = schema[kListKeys];
    const Value& items = schema["items"];
    if (keys.empty()) {
      errors_.push_back(FieldError::Required(
          trail.path(kListKeys),
          "must not be empty if x-kubernetes-list-type is map"));
    }
    if (items.is_null()) {
      errors_.push_back(FieldError::Required(
          trail.path("items"),
          "must have a schema if x-kubernetes-list-type is map"));
    } else if (!items.is_object()) {
      Invalid(
          trail.path("items"), items,
          "must only have a single schema if x-kubernetes-list-type is map");
    } else if (items["type"].as_string() != "object") {
      Invalid(trail.path("items.type"), items["type"].as_string(),
              "must be object if parent array's x-kubernetes-list-type is map");
    } else {
      CheckKeys(keys, items, trail);
    }
  }

  void CheckKeys(const Value& keys, const Value& items, const Trail& trail) {
    std::set<absl::string_view> seen;
    // Each of these errors prints all of the keys, so it is given once.
    bool has_unknown = false;
    bool has_repeated = false;
    for (const Value& key : keys.items()) {
      const Value& property = items["properties"][key.as_string()];
      const absl::string_view type = property["type"].as_string();
      if (property.is_null() && !std::exchange(has_unknown, true)) {
        Invalid(trail.path(kListKeys), keys,
                "entries must all be names of item properties");
      } else if (type == "array" || type == "object") {
        Invalid(
            trail.path("items.properties").Key(key.as_string()).Child("type"),
            "object",
            "must be a scalar type if parent array's x-kubernetes-list-type is "
            "map");
      }
      if (!seen.insert(key.as_string()).second &&
          !std::exchange(has_repeated, true)) {
        Invalid(trail.path(kListKeys), keys,
                "must not contain duplicate entries");
      }
    }
  }

  void CheckKeysAreAlwaysSet(const Value& schema, const Trail& trail) {
    const Value& items = schema["items"];
    const TextSet required = TextsOf(items["required"]);
    for (const Value& key : schema[kListKeys].items()) {
      const Value& property = items["properties"][key.as_string()];
      if (property.is_null()) continue;
      const FieldPath path =
          trail.path("items.properties").Key(key.as_string());
      if (!required.contains(key.as_string()) &&
          property["default"].is_null()) {
        errors_.push_back(FieldError::Required(
            path.Child("default"),
            "this property is in x-kubernetes-list-map-keys, so it must have a "
            "default or be a required property"));
      }
      if (property["nullable"].as_bool()) {
        Forbid(path.Child("nullable"),
               "this property is in x-kubernetes-list-map-keys, so it cannot "
               "be nullable");
      }
    }
  }

  bool Expect(const Value& schema, absl::string_view keyword,
              absl::string_view wanted, absl::string_view when,
              const Trail& trail) {
    const Value& value = schema[keyword];
    if (value.as_string() == wanted) return true;
    const std::string why = absl::StrCat("must be ", wanted, " ", when);
    errors_.push_back(
        value.is_null() ? FieldError::Required(trail.path(keyword), why)
                        : FieldError::Invalid(trail.path(keyword), value, why));
    return false;
  }

  void CheckChoice(const Value& schema, absl::string_view keyword,
                   absl::Span<const absl::string_view> choices,
                   const Trail& trail) {
    const Value& value = schema[keyword];
    if (value.is_null() ||
        std::count(choices.begin(), choices.end(), value.as_string()) > 0) {
      return;
    }
    errors_.push_back(
        FieldError::NotSupported(trail.path(keyword), value, choices));
  }

  void Forbid(const FieldPath& path, absl::string_view why) {
    errors_.push_back(FieldError::Forbidden(path, why));
  }
  void Invalid(const FieldPath& path, const Value& value,
               absl::string_view why) {
    errors_.push_back(FieldError::Invalid(path, value, why));
  }

  FieldErrors errors_;
  bool readable_ = true;
  bool names_dialect_ = false;
};

// A write to /status is checked against properties.status alone, so the root
// may not say anything that ties the status to the rest.
void CheckRootWithStatus(const Value& root, const FieldPath& path,
                         FieldErrors& errors) {
  static const auto& allowed = *new std::set<absl::string_view>{
      "description", "type",         "format",
      "title",       "maximum",      "exclusiveMaximum",
      "minimum",     "maxLength",    "exclusiveMinimum",
      "minLength",   "pattern",      "maxItems",
      "minItems",    "uniqueItems",  "multipleOf",
      "required",    "items",        "properties",
      "example",     "externalDocs", "x-kubernetes-validations",
      kPreserve};
  if (root.Has("type") && root["type"].as_string() != "object") {
    errors.push_back(FieldError::Invalid(
        path.Child("type"), root["type"],
        "only \"object\" is allowed as the type at the root of the schema if "
        "the status subresource is enabled"));
    return;
  }
  for (const Member& member : root.members()) {
    if (allowed.contains(member.key())) continue;
    errors.push_back(FieldError::Invalid(
        path, Value().With(member.key(), member.value),
        "only [Description Type Format Title Maximum ExclusiveMaximum Minimum "
        "ExclusiveMinimum MaxLength MinLength Pattern MaxItems MinItems "
        "UniqueItems MultipleOf Required Items Properties ExternalDocs Example "
        "XPreserveUnknownFields XValidations] fields are allowed at the root "
        "of the schema if the status subresource is enabled"));
    return;
  }
}

void AddWarnings(const Value& schema, Release release,
                 std::vector<std::string>& warnings) {
  const absl::string_view format = schema["format"].as_string();
  const absl::string_view type = schema["type"].as_string();
  const bool is_checked =
      type == "string" || type.empty()
          ? FindFormat(format) != nullptr && HasFormat(format, release)
          : IsNumberFormat(type, format);
  if (!format.empty() && !is_checked && (type == "string" || release.Since(35)))
    warnings.push_back("unrecognized format " + Quoted(format));
  if (const absl::string_view items = schema["items"]["type"].as_string();
      release.Since(35) && schema["x-kubernetes-list-type"] == "set" &&
      (items == "object" || items == "array")) {
    warnings.push_back(absl::StrCat(
        "x-kubernetes-list-type: set for items of type ", Quoted(items),
        " is not supported by server-side apply or CEL validation rules"));
  }
  ForEachSubschema(
      schema, Trail(),
      [&](absl::string_view, absl::string_view, const Value& below,
          const Trail&) { AddWarnings(below, release, warnings); });
}

}  // namespace

size_t CheckSchema(const Value& open_api, bool has_status,
                   const FieldPath& path, FieldErrors& errors,
                   Release release) {
  const size_t at_start = errors.size();
  if (has_status) CheckRootWithStatus(open_api, path, errors);
  if (open_api["nullable"].as_bool()) {
    errors.push_back(FieldError::Forbidden(
        path.Child("nullable"), "nullable cannot be true at the root"));
  }
  KeywordChecker keywords;
  keywords.Check(open_api, {.is_root = true}, Trail(path.text()));
  std::shared_ptr<const cel::Rules> rules;
  bool is_sound = false;
  size_t instructions = 0;
  if (keywords.readable()) {
    const std::shared_ptr<const CustomSchema> root = CompileSchema(open_api);
    rules = cel::Rules::Of(root, release);
    instructions = root->pattern_instructions + rules->pattern_instructions();
    const size_t before = errors.size();
    CheckStructural(*root, path, errors);
    if (errors.size() == before) CheckDefaults(*root, *rules, path, errors);
    is_sound = errors.size() == before;
  }
  errors.insert(errors.end(), keywords.errors().begin(),
                keywords.errors().end());
  if (rules != nullptr) rules->CheckFields(path, errors);
  if (is_sound) rules->CheckExpressions(path, errors);
  if (errors.size() == at_start && keywords.names_dialect()) {
    errors.push_back(FieldError::Invalid(
        path, "", "OpenAPIV3Schema 'schema' is not supported"));
  }
  return instructions;
}

std::vector<std::string> SchemaWarnings(const Value& open_api,
                                        Release release) {
  std::vector<std::string> warnings;
  AddWarnings(open_api, release, warnings);
  return warnings;
}

}  // namespace reckon
