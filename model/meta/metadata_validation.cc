#include "model/meta/metadata_validation.h"

#include <algorithm>
#include <set>

#include "absl/container/inlined_vector.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/base/object_edit.h"
#include "model/base/text_set.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr size_t kMaxAnnotationBytes = 256 << 10;

void ValidateChangedLabels(const Value& labels, const Value& valid,
                           const FieldPath& path, FieldErrors& errors) {
  ZipMembers(valid, labels,
             [&](const Value& name, const Value* before, const Value* now) {
               if (now == nullptr) return;
               if (before == nullptr)
                 ValidateName(name.as_string(), CheckQualifiedName, path,
                              errors);
               if (before == nullptr || !before->SameAs(*now))
                 ValidateName(now->as_string(), CheckLabelValue, path, errors);
             });
}

// The fields in which metadata is not the very same as an earlier version. One
// pass finds them, where looking up each field in both would take many.
class ChangedFields {
 public:
  ChangedFields(const Value& before, const Value& after) {
    ZipMembers(before, after,
               [&](const Value& name, const Value* old, const Value* now) {
                 const bool same =
                     old != nullptr && now != nullptr
                         ? old->SameAs(*now)
                         : (old != nullptr ? old : now)->is_null();
                 if (!same) names_.push_back(name.as_string());
               });
  }

  bool operator()(absl::string_view field) const {
    for (const absl::string_view name : names_) {
      if (name == field) return true;
    }
    return false;
  }

 private:
  absl::InlinedVector<absl::string_view, 8> names_;
};

// Errors print a reference with its fields in the order of Go's struct.
std::string PrintedReference(const Value& reference) {
  std::string text;
  for (absl::string_view field : {"apiVersion", "kind", "name", "uid",
                                  "controller", "blockOwnerDeletion"}) {
    if (!reference.Has(field)) continue;
    absl::StrAppend(&text, text.empty() ? "\"" : ",\"", field,
                    "\":", ToJson(reference[field]));
  }
  return absl::StrCat("{", text, "}");
}

void ValidateOwnerReference(const Value& reference, const FieldPath& path,
                            Release release, FieldErrors& errors) {
  const auto require = [&](absl::string_view field, absl::string_view why) {
    errors.push_back(
        release.Since(35)
            ? FieldError::Required(path.Child(field), "must not be empty")
            : FieldError::Invalid(path.Child(field), "", why));
  };
  const absl::string_view api_version = reference["apiVersion"].as_string();
  const absl::string_view version = GroupVersion::Parse(api_version).version;
  constexpr char kNoVersion[] = "version must not be empty";
  if (api_version.empty()) {
    require("apiVersion", kNoVersion);
  } else if (version.empty() || absl::StrContains(version, '/')) {
    errors.push_back(FieldError::Invalid(
        path.Child("apiVersion"), api_version,
        release.Since(35) ? "must be <group>/<version> or <version>"
                          : kNoVersion));
  }
  for (absl::string_view field : {"kind", "name", "uid"}) {
    if (reference[field].empty()) require(field, "must not be empty");
  }
  if (api_version == "v1" && reference["kind"].as_string() == "Event") {
    errors.push_back({FieldError::Type::kInvalid, path.text(),
                      PrintedReference(reference),
                      "/v1, Kind=Event is disallowed from being an owner"});
  }
}

void ValidateOwnerReferences(const Value& references, const FieldPath& path,
                             Release release, FieldErrors& errors) {
  std::string first_controller;
  size_t index = 0;
  for (const Value& reference : references.items()) {
    ValidateOwnerReference(reference,
                           release.Since(35) ? path.Index(index++) : path,
                           release, errors);
    if (!reference["controller"].as_bool()) continue;
    const std::string controller = absl::StrCat(
        reference["kind"].as_string(), "/", reference["name"].as_string());
    if (first_controller.empty()) {
      first_controller = controller;
      continue;
    }
    const std::string printed = absl::StrJoin(
        references.items(), ",", [](std::string* out, const Value& item) {
          *out += PrintedReference(item);
        });
    errors.push_back({FieldError::Type::kInvalid, path.text(),
                      absl::StrCat("[", printed, "]"),
                      absl::StrCat("Only one reference can have Controller set "
                                   "to true. Found \"true\" in references for ",
                                   first_controller, " and ", controller)});
  }
}

void ValidateFinalizers(const Value& finalizers, const FieldPath& path,
                        FieldErrors& errors) {
  for (const Value& finalizer : finalizers.items()) {
    ValidateName(finalizer.as_string(), CheckQualifiedName, path, errors);
  }
  if (finalizers.Contains(kOrphanFinalizer) &&
      finalizers.Contains(kForegroundFinalizer)) {
    errors.push_back(FieldError::Invalid(
        path, finalizers,
        "finalizer orphan and foregroundDeletion cannot be both set"));
  }
}

void ValidateGenerateName(absl::string_view prefix, NameCheck check,
                          const FieldPath& path, FieldErrors& errors) {
  // A suffix will follow, so the prefix may end in a dash, or be "." or "..".
  std::string completed(prefix);
  if (check == CheckPathSegment) {
    completed += 'a';
  } else if (prefix.size() > 1 && prefix.back() == '-') {
    completed.replace(prefix.size() - 2, 2, "a");
  }
  for (const std::string& complaint : check(completed)) {
    errors.push_back(FieldError::Invalid(path, prefix, complaint));
  }
}

void ValidateIdentity(const Value& metadata, bool namespaced,
                      NameCheck name_check, const FieldPath& path,
                      FieldErrors& errors) {
  if (metadata["name"].empty()) {
    errors.push_back(FieldError::Required(path.Child("name"),
                                          "name or generateName is required"));
  } else {
    ValidateName(metadata["name"].as_string(), name_check, path.Child("name"),
                 errors);
  }
  const absl::string_view ns = metadata["namespace"].as_string();
  if (namespaced && ns.empty()) {
    errors.push_back(FieldError::Required(path.Child("namespace")));
  } else if (namespaced) {
    ValidateName(ns, CheckDnsLabel, path.Child("namespace"), errors);
  } else if (!ns.empty()) {
    errors.push_back(FieldError::Forbidden(path.Child("namespace"),
                                           "not allowed on this type"));
  }
}

}  // namespace

void ValidateName(absl::string_view text, NameCheck check,
                  const FieldPath& path, FieldErrors& errors) {
  for (const std::string& complaint : check(text)) {
    errors.push_back(FieldError::Invalid(path, text, complaint));
  }
}

void ValidateLabels(const Value& labels, const FieldPath& path,
                    FieldErrors& errors) {
  ValidateChangedLabels(labels, nullptr, path, errors);
}

void ValidateAnnotations(const Value& annotations, const FieldPath& path,
                         FieldErrors& errors) {
  size_t bytes = 0;
  for (const Member& annotation : annotations.members()) {
    bytes += annotation.name.size() + annotation.value.size();
    for (const std::string& complaint :
         CheckQualifiedName(absl::AsciiStrToLower(annotation.key()))) {
      errors.push_back(FieldError::Invalid(path, annotation.name, complaint));
    }
  }
  if (bytes > kMaxAnnotationBytes)
    errors.push_back(FieldError::TooLong(path, kMaxAnnotationBytes));
}

void ValidateLabelSelector(const Value& selector, const FieldPath& path,
                           FieldErrors& errors) {
  ValidateLabels(selector["matchLabels"], path.Child("matchLabels"), errors);
  const absl::Span<const Value> expressions =
      selector["matchExpressions"].items();
  for (size_t i = 0; i < expressions.size(); ++i) {
    const FieldPath at = path.Child("matchExpressions").Index(i);
    const absl::string_view op = expressions[i]["operator"].as_string();
    const absl::Span<const Value> values = expressions[i]["values"].items();
    if (op == "In" || op == "NotIn") {
      if (values.empty()) {
        errors.push_back(FieldError::Required(
            at.Child("values"),
            "must be specified when `operator` is 'In' or 'NotIn'"));
      }
    } else if (op != "Exists" && op != "DoesNotExist") {
      errors.push_back(FieldError::Invalid(at.Child("operator"), op,
                                           "not a valid selector operator"));
    } else if (!values.empty()) {
      errors.push_back(
          FieldError::Forbidden(at.Child("values"),
                                "may not be specified when `operator` is "
                                "'Exists' or 'DoesNotExist'"));
    }
    ValidateName(expressions[i]["key"].as_string(), CheckQualifiedName,
                 at.Child("key"), errors);
    for (size_t j = 0; j < values.size(); ++j) {
      ValidateName(values[j].as_string(), CheckLabelValue,
                   at.Child("values").Index(j), errors);
    }
  }
}

void ValidateImmutable(const Value& value, const Value& old,
                       const FieldPath& path, FieldErrors& errors) {
  if (value != old)
    errors.push_back(FieldError::Invalid(path, value, "field is immutable"));
}

void ValidateMetadata(const Value& metadata, const Value& valid,
                      bool namespaced, NameCheck name_check,
                      const FieldPath& path, FieldErrors& errors,
                      Release release) {
  const ChangedFields changed(valid, metadata);
  if (changed("generateName") && !metadata["generateName"].empty()) {
    ValidateGenerateName(metadata["generateName"].as_string(), name_check,
                         path.Child("generateName"), errors);
  }
  if (valid.is_null() || changed("name") || changed("namespace")) {
    ValidateIdentity(metadata, namespaced, name_check, path, errors);
  }
  if (metadata["generation"].as_int() < 0) {
    errors.push_back(FieldError::Invalid(path.Child("generation"),
                                         metadata["generation"],
                                         "must be greater than or equal to 0"));
  }
  if (changed("labels")) {
    ValidateChangedLabels(metadata["labels"], valid["labels"],
                          path.Child("labels"), errors);
  }
  if (changed("annotations")) {
    ValidateAnnotations(metadata["annotations"], path.Child("annotations"),
                        errors);
  }
  if (changed("ownerReferences")) {
    ValidateOwnerReferences(metadata["ownerReferences"],
                            path.Child("ownerReferences"), release, errors);
  }
  if (changed("finalizers")) {
    ValidateFinalizers(metadata["finalizers"], path.Child("finalizers"),
                       errors);
  }
}

void ValidateMetadataUpdate(const Value& metadata, const Value& old,
                            const FieldPath& path, FieldErrors& errors) {
  if (!old["deletionTimestamp"].is_null()) {
    const TextSet held = TextsOf(old["finalizers"]);
    std::set<std::string> added;
    for (const Value& finalizer : metadata["finalizers"].items()) {
      if (!held.contains(finalizer.as_string()))
        added.insert(Quoted(finalizer.as_string()));
    }
    if (!added.empty()) {
      errors.push_back(FieldError::Forbidden(
          path.Child("finalizers"),
          absl::StrCat("no new finalizers can be added if the object is being "
                       "deleted, found new finalizers []string{",
                       absl::StrJoin(added, ", "), "}")));
    }
  }
  static constexpr absl::string_view kImmutable[] = {
      "name",
      "namespace",
      "uid",
      "creationTimestamp",
      "deletionTimestamp",
      "deletionGracePeriodSeconds"};
  const ChangedFields changed(old, metadata);
  for (const absl::string_view field : kImmutable) {
    if (changed(field)) {
      ValidateImmutable(metadata[field], old[field], path.Child(field), errors);
    }
  }
}

}  // namespace reckon
