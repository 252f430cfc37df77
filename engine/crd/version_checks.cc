// What each version of a definition declares: its schema, subresources, printer
// columns and selectable fields.

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/crd/definition_checks.h"
#include "model/crd/custom_schema.h"
#include "model/crd/schema_checks.h"
#include "re2/re2.h"

namespace reckon {
namespace {

constexpr int kMaxSelectableFields = 8;
constexpr size_t kMaxWarningBytes = 256;

void CheckDeprecation(const Value& version, const FieldPath& path,
                      FieldErrors& errors) {
  const Value& warning = version["deprecationWarning"];
  if (warning.is_null()) return;
  const auto complain = [&](absl::string_view why) {
    errors.push_back(FieldError::Invalid(path, warning, why));
  };
  if (!version["deprecated"].as_bool()) {
    return complain("can only be set for deprecated versions");
  }
  if (warning.size() > kMaxWarningBytes) {
    complain("must be <= 256 characters long");
  }
  if (warning.empty()) complain("must not be an empty string");
  static const LazyRE2 printable_start = {R"(^([\pL\pM\pN\pP\pS ]*))"};
  std::string printable;
  RE2::PartialMatch(warning.copy_string(), *printable_start, &printable);
  if (printable.size() < warning.size()) {
    complain(
        absl::StrCat("must only contain printable UTF-8 characters; "
                     "non-printable character found at index ",
                     printable.size()));
  }
}

// Returns whether it is a path at all.
bool CheckJsonPath(const Value& text, const FieldPath& path,
                   FieldErrors& errors) {
  if (absl::StartsWith(text.as_string(), ".")) return true;
  errors.push_back(
      text.empty()
          ? FieldError::Required(path)
          : FieldError::Invalid(path, text,
                                "must be a simple json path starting with ."));
  return false;
}

void CheckScale(const Value& scale, const FieldPath& path,
                FieldErrors& errors) {
  const auto check = [&](absl::string_view field, bool in_spec, bool in_status,
                         absl::string_view where) {
    const Value& text = scale[field];
    if (CheckJsonPath(text, path.Child(field), errors) &&
        !(in_spec && absl::StartsWith(text.as_string(), ".spec.")) &&
        !(in_status && absl::StartsWith(text.as_string(), ".status."))) {
      errors.push_back(FieldError::Invalid(
          path.Child(field), text,
          absl::StrCat("should be a json path under ", where)));
    }
  };
  check("specReplicasPath", true, false, ".spec");
  check("statusReplicasPath", false, true, ".status");
  if (!scale["labelSelectorPath"].empty()) {
    check("labelSelectorPath", true, true, "either .spec or .status");
  }
}

void CheckColumnChoice(const Value& value,
                       absl::Span<const absl::string_view> choices,
                       const FieldPath& path, FieldErrors& errors) {
  if (std::count(choices.begin(), choices.end(), value.as_string()) > 0) return;
  const std::string why = "must be one of " + absl::StrJoin(choices, ",");
  errors.push_back(value.empty() ? FieldError::Required(path, why)
                                 : FieldError::Invalid(path, value, why));
}

void CheckColumn(const Value& column, const FieldPath& path,
                 FieldErrors& errors) {
  if (column["name"].empty()) {
    errors.push_back(FieldError::Required(path.Child("name")));
  }
  CheckColumnChoice(column["type"],
                    {"boolean", "date", "integer", "number", "string"},
                    path.Child("type"), errors);
  if (!column["format"].empty()) {
    CheckColumnChoice(column["format"],
                      {"byte", "date", "date-time", "double", "float", "int32",
                       "int64", "password"},
                      path.Child("format"), errors);
  }
  CheckJsonPath(column["jsonPath"], path.Child("JSONPath"), errors);
}

// Null, with the reason in `why`, unless the dotted path is declared.
const CustomSchema* Resolve(absl::string_view path, const CustomSchema* schema,
                            std::string& why) {
  while (!path.empty() && path.front() == '.') {
    const absl::string_view name =
        path.substr(1, path.find_first_of(".[]", 1) - 1);
    path.remove_prefix(name.size() + 1);
    schema = schema->ForMember(name);
    if (schema == nullptr) {
      why = name.empty() && path.empty() ? "unexpected end of JSON path"
                                         : "does not refer to a valid field";
      return nullptr;
    }
  }
  if (path.empty()) return schema;
  why = path.front() == '['
            ? "array notation is not allowed"
            : absl::StrCat("expected [ or . but got: ",
                           path.substr(0, path.find_first_of(".[]", 1)));
  return nullptr;
}

void CheckSelectableFields(const Value& fields, const Value& open_api,
                           const FieldPath& list_path, FieldErrors& errors) {
  const std::shared_ptr<const CustomSchema> root = CompileSchema(open_api);
  std::set<absl::string_view> seen;
  for (size_t i = 0; i < fields.size(); ++i) {
    const absl::string_view text = fields.item(i)["jsonPath"].as_string();
    const FieldPath path = list_path.Index(i).Child("jsonPath");
    const auto complain = [&](absl::string_view why) {
      errors.push_back(FieldError::Invalid(path, text, why));
    };
    if (text.empty()) {
      errors.push_back(FieldError::Required(path));
      continue;
    }
    std::string why;
    const CustomSchema* field = Resolve(text, root.get(), why);
    if (field == nullptr) {
      complain("is an invalid path: " + why);
      continue;
    }
    if (text == ".metadata" || absl::StartsWith(text, ".metadata.")) {
      complain("must not point to fields in metadata");
    }
    const absl::string_view type = field->source["type"].as_string();
    if (type != "string" && type != "boolean" && type != "integer") {
      complain(
          "must point to a field of type string, boolean or integer. Enum "
          "string fields and strings with formats are allowed.");
    }
    if (!seen.insert(text).second) {
      errors.push_back(FieldError::Duplicate(path, text));
    }
  }
  if (std::ssize(seen) > kMaxSelectableFields) {
    errors.push_back(
        FieldError::TooMany(list_path, std::ssize(seen), kMaxSelectableFields));
  }
}

// The server's internal form moves a field on which all versions agree up into
// the spec, and reports it once, there.
bool IsShared(const Value& versions, absl::string_view field) {
  return std::all_of(versions.items().begin(), versions.items().end(),
                     [&](const Value& version) {
                       return version[field] == versions.item(0)[field];
                     });
}

// Calls check(version, the path of its `field`) for each version that has the
// field; if it is shared, once, as spec.SHARED_NAME.
template <typename Check>
void ForEachDistinct(const Value& versions, absl::string_view field,
                     absl::string_view shared_name, const Check& check) {
  const bool shared = IsShared(versions, field);
  for (size_t i = 0; i < (shared ? 1 : versions.size()); ++i) {
    if (versions.item(i)[field].empty()) continue;
    check(versions.item(i),
          shared ? FieldPath("spec").Child(shared_name)
                 : FieldPath("spec.versions").Index(i).Child(field));
  }
}

}  // namespace

void CheckVersions(const Value& versions, Release release,
                   FieldErrors& errors) {
  const bool shares_schema = IsShared(versions, "schema");
  bool any_has_status = false;
  for (size_t i = 0; i < versions.size(); ++i) {
    const Value& version = versions.item(i);
    const FieldPath path = FieldPath("spec.versions").Index(i);
    if (version["schema"]["openAPIV3Schema"].is_null()) {
      errors.push_back(
          FieldError::Required(path.Child("schema.openAPIV3Schema")));
    }
    CheckDeprecation(version, path.Child("deprecationWarning"), errors);
    any_has_status |= version["subresources"].Has("status");
  }
  size_t instructions = 0;
  ForEachDistinct(versions, "schema", "validation",
                  [&](const Value& version, const FieldPath& path) {
                    if (instructions > kMaxPatternInstructions) return;
                    instructions += CheckSchema(
                        version["schema"]["openAPIV3Schema"],
                        shares_schema ? any_has_status
                                      : version["subresources"].Has("status"),
                        path.Child("openAPIV3Schema"), errors, release);
                  });
  if (instructions > kMaxPatternInstructions) {
    errors.push_back(FieldError::Forbidden("spec.versions", TooManyPatterns()));
    return;
  }
  ForEachDistinct(versions, "subresources", "subresources",
                  [&](const Value& version, const FieldPath& path) {
                    const Value& scale = version["subresources"]["scale"];
                    if (scale.is_null()) return;
                    CheckScale(scale, path.Child("scale"), errors);
                  });
  ForEachDistinct(versions, "additionalPrinterColumns",
                  "additionalPrinterColumns",
                  [&](const Value& version, const FieldPath& path) {
                    const Value& columns = version["additionalPrinterColumns"];
                    for (size_t i = 0; i < columns.size(); ++i) {
                      CheckColumn(columns.item(i), path.Index(i), errors);
                    }
                  });
  ForEachDistinct(
      versions, "selectableFields", "selectableFields",
      [&](const Value& version, const FieldPath& path) {
        // The server looks for their schema only where they themselves ended
        // up.
        if (IsShared(versions, "selectableFields") == shares_schema) {
          return CheckSelectableFields(version["selectableFields"],
                                       version["schema"]["openAPIV3Schema"],
                                       path, errors);
        }
        errors.push_back(FieldError::Invalid(
            path, "",
            shares_schema
                ? "may only be set when `version.schema.openAPIV3Schema` is "
                  "not included"
                : "may only be set when validations.schema is included"));
      });
}

}  // namespace reckon
