// A default must be a value that its own schema would keep and accept.

#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "model/crd/canonical.h"
#include "model/crd/schema_checks.h"
#include "model/crd/trail.h"
#include "model/crd/validation.h"
#include "model/json.h"

namespace reckon {
namespace {

// Inside apiVersion, kind or metadata: builds a resource around a value there.
using Surround = std::function<Value(const Value&)>;

// Why the resource is malformed; empty if it is not.
std::string ComplaintAbout(const Value& resource) {
  const auto wrapper = CompileSchema(Json(R"({
    "x-kubernetes-embedded-resource": true,
    "x-kubernetes-preserve-unknown-fields": true})"));
  const absl::StatusOr<Value> typed =
      DecodeCustomObject(resource, *wrapper, nullptr, nullptr);
  if (!typed.ok()) return std::string(typed.status().message());
  FieldErrors errors;
  ValidateEmbeddedResources(*typed, *wrapper, FieldPath(), errors);
  return JoinErrors(errors);
}

void CheckDefault(const CustomSchema& node, const cel::Rules& rules,
                  const Surround& surround, const FieldPath& path,
                  FieldErrors& errors) {
  const Value& value = node.default_value;
  if (surround != nullptr) {
    if (const std::string why = ComplaintAbout(surround(value)); !why.empty()) {
      errors.push_back(FieldError::Invalid(
          path, value, "must result in valid metadata: " + why));
      return;
    }
  } else {
    std::vector<std::string> unknown;
    PruneCustomValue(value, node, &unknown);
    if (!unknown.empty()) {
      errors.push_back(
          FieldError::Invalid(path, value, "must not have unknown fields"));
    }
    const size_t before = errors.size();
    ValidateEmbeddedResources(value, node, path, errors);
    if (errors.size() > before) return;
  }
  const size_t before = errors.size();
  ValidateValue(value, nullptr, node, path, errors);
  if (errors.size() == before) rules.CheckDefault(node, path, errors);
}

void CheckBelow(const CustomSchema& node, const cel::Rules& rules,
                Surround surround, const Trail& trail, FieldErrors& errors) {
  if (!node.has_defaults) return;
  if (node.is_resource) surround = nullptr;
  if (!node.default_value.is_null()) {
    CheckDefault(node, rules, surround, trail.path("default"), errors);
  }
  if (node.elements != nullptr) {
    const Surround as_item = [&](const Value& value) {
      return surround(Value::Array({value}));
    };
    CheckBelow(*node.elements, rules, surround ? as_item : nullptr,
               trail.Child("items"), errors);
  }
  for (const CustomSchema::Property& property : node.properties) {
    const Surround as_member = [&](const Value& value) {
      return surround ? surround(Value().With(property.name, value))
                      : Json(R"({"apiVersion": "v1", "kind": "Any"})")
                            .With(property.name, value);
    };
    const bool inside =
        surround || (node.is_resource && IsResourceField(property.name));
    CheckBelow(*property.schema, rules, inside ? as_member : nullptr,
               trail.Child("properties").Key(property.name), errors);
  }
}

}  // namespace

void CheckDefaults(const CustomSchema& root, const cel::Rules& rules,
                   const FieldPath& path, FieldErrors& errors) {
  CheckBelow(root, rules, nullptr, Trail(path.text()), errors);
}

}  // namespace reckon
