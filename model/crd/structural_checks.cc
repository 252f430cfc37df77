// A structural schema gives every field a type outside allOf, anyOf, oneOf and
// not, and only constrains values inside them.

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "model/crd/schema_checks.h"
#include "model/crd/trail.h"
#include "model/json.h"

namespace reckon {
namespace {

// Calls visit(alternative, its trail).
template <typename Visit>
void ForEachAlternative(const CustomSchema& node, const Trail& trail,
                        const Visit& visit) {
  for (const auto& [keyword, schemas] :
       {std::pair{"allOf", &node.all_of}, std::pair{"anyOf", &node.any_of},
        std::pair{"oneOf", &node.one_of}}) {
    for (size_t i = 0; i < schemas->size(); ++i) {
      visit(*(*schemas)[i], trail.Child(keyword).Index(i));
    }
  }
  if (node.negated != nullptr) visit(*node.negated, trail.Child("not"));
}

// The one place where alternatives may name types.
bool SpellsOutIntOrString(const CustomSchema& node) {
  static const Value& spelling =
      *new Value(Json(R"([{"type": "integer"}, {"type": "string"}])"));
  return node.source["anyOf"] == spelling;
}

class StructuralChecker {
 public:
  FieldErrors Check(const CustomSchema& root, const Trail& trail) && {
    CheckNode(root, "at the root", trail);
    CheckRoot(root, trail);
    ForEachAlternative(root, trail,
                       [&](const CustomSchema& alternative, const Trail& at) {
                         CheckDeclared(alternative, at, &root, trail);
                       });
    std::sort(errors_.begin(), errors_.end(),
              [](const FieldError& left, const FieldError& right) {
                return left.ToString() < right.ToString();
              });
    return std::move(errors_);
  }

 private:
  void CheckNode(const CustomSchema& node, absl::string_view role,
                 const Trail& trail) {
    constexpr absl::string_view kField = "for specified object fields";
    if (node.elements != nullptr) {
      CheckNode(*node.elements, "for specified array items",
                trail.Child("items"));
    } else if (node.source["type"].as_string() == "array") {
      errors_.push_back(
          FieldError::Required(trail.path("items"), "must be specified"));
    }
    for (const auto& [name, property] : node.properties) {
      CheckNode(*property, kField, trail.Child("properties").Key(name));
    }
    if (node.values != nullptr) {
      CheckNode(*node.values, kField, trail.Child("additionalProperties"));
    }
    const bool int_or_string = node.type == Schema::Type::kIntOrString;
    for (const absl::string_view flag : {"x-kubernetes-preserve-unknown-fields",
                                         "x-kubernetes-embedded-resource"}) {
      if (!int_or_string || !node.source[flag].as_bool()) continue;
      errors_.push_back(FieldError::Invalid(
          trail.path(flag), true,
          "must be false if x-kubernetes-int-or-string is true"));
    }
    if (node.embedded_resource) {
      CheckEmbedded(node, trail);
    } else if (!node.source.Has("type") && !int_or_string &&
               !node.preserve_unknown_fields) {
      errors_.push_back(FieldError::Required(
          trail.path("type"), absl::StrCat("must not be empty ", role)));
    }
    if (node.is_resource) CheckResourceFields(node, trail);
    CheckConstraints(node, trail, SpellsOutIntOrString(node),
                     /*outermost=*/true);
  }

  void CheckEmbedded(const CustomSchema& node, const Trail& trail) {
    constexpr absl::string_view kWhy =
        "must be object if x-kubernetes-embedded-resource is true";
    const Value& type = node.source["type"];
    if (type.as_string() != "object") {
      errors_.push_back(
          type.empty() ? FieldError::Required(trail.path("type"), kWhy)
                       : FieldError::Invalid(trail.path("type"), type, kWhy));
    }
    if (node.source.Has("additionalProperties")) {
      errors_.push_back(FieldError::Forbidden(
          trail.path("additionalProperties"),
          "must not be used if x-kubernetes-embedded-resource is set"));
    }
    if (!node.preserve_unknown_fields && node.properties.empty()) {
      errors_.push_back(FieldError::Required(
          trail.path("properties"),
          "must not be empty if x-kubernetes-embedded-resource is true without "
          "x-kubernetes-preserve-unknown-fields"));
    }
  }

  void CheckResourceFields(const CustomSchema& node, const Trail& trail) {
    for (const auto& [name, property] : node.properties) {
      const absl::string_view wanted = name == "metadata" ? "object" : "string";
      const absl::string_view type = property->source["type"].as_string();
      if (!IsResourceField(name) || type == wanted) continue;
      errors_.push_back(
          FieldError::Invalid(trail.path("properties").Key(name).Child("type"),
                              type, absl::StrCat("must be ", wanted)));
    }
  }

  void CheckRoot(const CustomSchema& root, const Trail& trail) {
    if (root.source.Has("additionalProperties")) {
      errors_.push_back(FieldError::Forbidden(
          trail.path("additionalProperties"), "must not be used at the root"));
    }
    const Value& type = root.source["type"];
    if (!type.empty() && type.as_string() != "object") {
      errors_.push_back(FieldError::Invalid(trail.path("type"), type,
                                            "must be object at the root"));
    }
    Value metadata = root.source["properties"]["metadata"];
    if (metadata["properties"]
            .Without("name")
            .Without("generateName")
            .empty()) {
      metadata = metadata.Without("properties");
    }
    for (const char* harmless :
         {"type", "default", "example", "externalDocs"}) {
      metadata = metadata.Without(harmless);
    }
    if (!metadata.empty()) {
      errors_.push_back(FieldError::Forbidden(
          trail.path("properties").Key("metadata"),
          "must not specify anything other than name and generateName, but "
          "metadata is implicitly specified"));
    }
  }

  void CheckConstraints(const CustomSchema& node, const Trail& trail,
                        bool skip_any_of, bool outermost) {
    ForEachAlternative(
        node, trail, [&](const CustomSchema& alternative, const Trail& at) {
          if (skip_any_of && std::count(node.any_of.begin(), node.any_of.end(),
                                        &alternative) > 0) {
            return;
          }
          const bool leads_all_of = outermost && !node.all_of.empty() &&
                                    node.all_of.front() == &alternative;
          CheckAlternative(alternative, at,
                           leads_all_of && SpellsOutIntOrString(alternative));
        });
    if (node.pattern != nullptr && !node.pattern->ok()) {
      errors_.push_back(FieldError::Invalid(
          trail.path("pattern"), node.source["pattern"],
          absl::StrCat("must be a valid regular expression, but isn't: ",
                       node.pattern->status().message())));
    }
  }

  void CheckAlternative(const CustomSchema& node, const Trail& trail,
                        bool skip_any_of = false) {
    static constexpr std::pair<const char*, const char*> kForbidden[] = {
        {"type", "empty"},
        {"additionalProperties", "undefined"},
        {"default", "undefined"},
        {"title", "empty"},
        {"description", "empty"},
        {"nullable", "false"},
        {"x-kubernetes-preserve-unknown-fields", "false"},
        {"x-kubernetes-embedded-resource", "false"},
        {"x-kubernetes-int-or-string", "false"},
        {"x-kubernetes-list-map-keys", "empty"},
        {"x-kubernetes-list-type", "undefined"},
        {"x-kubernetes-map-type", "undefined"},
        {"x-kubernetes-validations", "empty"},
    };
    CheckConstraints(node, trail, skip_any_of, /*outermost=*/false);
    if (node.elements) CheckAlternative(*node.elements, trail.Child("items"));
    for (const auto& [name, property] : node.properties) {
      CheckAlternative(*property, trail.Child("properties").Key(name));
    }
    for (const auto& [keyword, state] : kForbidden) {
      if (node.source[keyword].is_null()) continue;
      errors_.push_back(FieldError::Forbidden(
          trail.path(keyword),
          absl::StrCat("must be ", state, " to be structural")));
    }
    if (node.FindProperty("metadata") != nullptr) {
      errors_.push_back(
          FieldError::Forbidden(trail.path("properties").Key("metadata"),
                                "must not be specified in a nested context"));
    }
  }

  // What an alternative of the root constrains must be declared outside it.
  void CheckDeclared(const CustomSchema& used, const Trail& used_at,
                     const CustomSchema* declared, const Trail& declared_at) {
    if (declared == nullptr) {
      errors_.push_back(FieldError::Required(
          declared_at.path(),
          "because it is defined in " + used_at.path().text()));
      return;
    }
    ForEachAlternative(used, used_at,
                       [&](const CustomSchema& alternative, const Trail& at) {
                         CheckDeclared(alternative, at, declared, declared_at);
                       });
    if (used.elements != nullptr) {
      CheckDeclared(*used.elements, used_at.Child("items"), declared->elements,
                    declared_at.Child("items"));
    }
    for (const auto& [name, property] : used.properties) {
      CheckDeclared(*property, used_at.Child("properties").Key(name),
                    declared->FindProperty(name),
                    declared_at.Child("properties").Key(name));
    }
  }

  FieldErrors errors_;
};

}  // namespace

void CheckStructural(const CustomSchema& root, const FieldPath& path,
                     FieldErrors& errors) {
  const FieldErrors found = StructuralChecker().Check(root, Trail(path.text()));
  errors.insert(errors.end(), found.begin(), found.end());
}

}  // namespace reckon
