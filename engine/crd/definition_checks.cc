#include "engine/crd/definition_checks.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/crd/approval.h"
#include "engine/crd/definition_status.h"
#include "model/crd/validation.h"
#include "model/meta/metadata_validation.h"
#include "model/meta/names.h"
#include "model/meta/webhook_config.h"
#include "model/object.h"

namespace reckon {
namespace {

// One error for all of a check's complaints. Returns whether there was none.
bool CheckName(const Value& name, NameCheck check, const FieldPath& path,
               FieldErrors& errors) {
  const Complaints complaints = check(name.as_string());
  if (complaints.empty()) return true;
  errors.push_back(FieldError::Invalid(path, name.as_string(),
                                       absl::StrJoin(complaints, ",")));
  return false;
}

void CheckChoice(const Value& value,
                 absl::Span<const absl::string_view> choices,
                 const FieldPath& path, FieldErrors& errors) {
  if (value.empty()) {
    errors.push_back(FieldError::Required(path));
  } else if (std::count(choices.begin(), choices.end(), value.as_string()) ==
             0) {
    errors.push_back(FieldError::NotSupported(path, value, choices));
  }
}

void CheckNames(const Value& names, const FieldPath& path,
                FieldErrors& errors) {
  for (const char* field : {"plural", "singular"}) {
    if (names[field].empty()) continue;
    CheckName(names[field], CheckDns1035Label, path.Child(field), errors);
  }
  for (const char* field : {"kind", "listKind"}) {
    if (names[field].empty()) continue;
    ValidateKindName(names[field].as_string(), path.Child(field), errors);
  }
  if (!names["kind"].empty() && names["kind"] == names["listKind"]) {
    errors.push_back(
        FieldError::Invalid(path.Child("listKind"), names["kind"],
                            "kind and listKind may not be the same"));
  }
  for (const char* field : {"shortNames", "categories"}) {
    for (size_t i = 0; i < names[field].size(); ++i) {
      CheckName(names[field].item(i), CheckDns1035Label,
                path.Child(field).Index(i), errors);
    }
  }
}

void CheckGroup(const Value& group, FieldErrors& errors) {
  if (group.empty()) {
    errors.push_back(FieldError::Required("spec.group"));
  } else if (CheckName(group, CheckDnsSubdomain, "spec.group", errors) &&
             !absl::StrContains(group.as_string(), '.')) {
    errors.push_back(FieldError::Invalid(
        "spec.group", group, "should be a domain with at least one dot"));
  }
}

void CheckVersionList(const Value& versions, FieldErrors& errors) {
  std::set<absl::string_view> names;
  int stored = 0;
  std::vector<Value> brief;
  for (size_t i = 0; i < versions.size(); ++i) {
    const Value& version = versions.item(i);
    CheckName(version["name"], CheckDns1035Label,
              FieldPath("spec.versions").Index(i).Child("name"), errors);
    names.insert(version["name"].as_string());
    stored += version["storage"].as_bool();
    brief.push_back(version.Without("schema"));
  }
  const Value shown = Value::Array(std::move(brief));
  if (names.size() != versions.size()) {
    errors.push_back(FieldError::Invalid("spec.versions", shown,
                                         "must contain unique version names"));
  }
  if (stored != 1) {
    errors.push_back(FieldError::Invalid(
        "spec.versions", shown,
        "must have exactly one version marked as storage version"));
  }
  // The server's internal form repeats the first name.
  if (const Value& first = versions.item(0)["name"]; !first.empty()) {
    CheckName(first, CheckDns1035Label, "spec.version", errors);
  }
}

void CheckReviewVersions(const Value& versions, const FieldPath& path,
                         FieldErrors& errors) {
  if (versions.empty()) return errors.push_back(FieldError::Required(path));
  std::set<absl::string_view> seen;
  for (size_t i = 0; i < versions.size(); ++i) {
    const absl::string_view version = versions.item(i).as_string();
    if (seen.insert(version).second) {
      ValidateName(version, CheckDns1035Label, path.Index(i), errors);
    } else {
      errors.push_back(
          FieldError::Invalid(path.Index(i), version, "duplicate version"));
    }
  }
  if (ReviewVersionOf(versions).empty()) {
    errors.push_back(FieldError::Invalid(
        path, versions, "must include at least one of v1, v1beta1"));
  }
}

// The paths are those of the server's internal form.
void CheckConversion(const Value& definition, const Value& old,
                     FieldErrors& errors) {
  const Value& conversion = definition["spec"]["conversion"];
  const Value& client = conversion["webhook"]["clientConfig"];
  const Value& versions = conversion["webhook"]["conversionReviewVersions"];
  const FieldPath client_path = "spec.conversion.webhookClientConfig";
  const FieldPath versions_path = "spec.conversion.conversionReviewVersions";
  CheckChoice(conversion["strategy"], {"None", "Webhook"},
              "spec.conversion.strategy", errors);
  if (conversion["strategy"].as_string() != "Webhook") {
    constexpr char kWhy[] =
        "should not be set when strategy is not set to Webhook";
    if (!client.is_null()) {
      errors.push_back(FieldError::Forbidden(client_path, kWhy));
    }
    if (!versions.empty()) {
      errors.push_back(FieldError::Forbidden(versions_path, kWhy));
    }
    return;
  }
  if (client.is_null()) {
    errors.push_back(FieldError::Required(
        client_path, "required when strategy is set to Webhook"));
  } else {
    ValidateClientConfig(client, client_path, errors);
  }
  if (ConditionHolds(old, "Established") && HasInvalidCaBundle(definition) &&
      !HasInvalidCaBundle(old)) {
    errors.push_back(FieldError::Invalid(client_path.Child("caBundle"),
                                         client["caBundle"],
                                         "unable to load root certificates: "
                                         "unable to parse bytes as PEM block"));
  }
  CheckReviewVersions(versions, versions_path, errors);
}

void CheckImmutable(const Value& spec, const Value& old, FieldErrors& errors) {
  const Value& was = old["spec"];
  if (ConditionHolds(old, "Established")) {
    ValidateImmutable(spec["scope"], was["scope"], "spec.scope", errors);
    ValidateImmutable(spec["names"]["kind"], was["names"]["kind"],
                      "spec.names.kind", errors);
  }
  ValidateImmutable(spec["group"], was["group"], "spec.group", errors);
  ValidateImmutable(spec["names"]["plural"], was["names"]["plural"],
                    "spec.names.plural", errors);
}

void CheckSpec(const Value& definition, const Value& old, Release release,
               FieldErrors& errors) {
  const Value& spec = definition["spec"];
  CheckGroup(spec["group"], errors);
  CheckChoice(spec["scope"], {"Cluster", "Namespaced"}, "spec.scope", errors);
  CheckVersionList(spec["versions"], errors);
  const FieldPath names = "spec.names";
  for (const char* field : {"plural", "singular", "kind", "listKind"}) {
    if (!spec["names"][field].empty()) continue;
    errors.push_back(FieldError::Required(names.Child(field)));
  }
  CheckNames(spec["names"], names, errors);
  if (!spec["versions"].SameAs(old["spec"]["versions"])) {
    CheckVersions(spec["versions"], release, errors);
  }
  CheckConversion(definition, old, errors);
  if (!old.is_null()) CheckImmutable(spec, old, errors);
  if (spec["preserveUnknownFields"].as_bool()) {
    errors.push_back(FieldError::Invalid(
        "spec.preserveUnknownFields", true,
        "cannot set to true, set x-kubernetes-preserve-unknown-fields to true "
        "in spec.versions[*].schema instead"));
  }
}

void CheckStoredVersions(const Value& definition, FieldErrors& errors) {
  const FieldPath path = "status.storedVersions";
  const Value& stored = definition["status"]["storedVersions"];
  if (stored.empty()) {
    errors.push_back(FieldError::Invalid(
        path, stored, "must have at least one stored version"));
    return;
  }
  std::set<absl::string_view> declared;
  for (const Value& version : definition["spec"]["versions"].items()) {
    declared.insert(version["name"].as_string());
    if (version["storage"].as_bool() && !stored.Contains(version["name"])) {
      errors.push_back(FieldError::Invalid(
          path, stored,
          "must have the storage version " + version["name"].copy_string()));
    }
  }
  for (size_t i = 0; i < stored.size(); ++i) {
    const absl::string_view name = stored.item(i).as_string();
    if (declared.contains(name)) continue;
    errors.push_back(FieldError::Invalid(
        path.Index(i), name,
        absl::StrCat("missing from spec.versions; ", name,
                     " was previously a storage version, and must remain in "
                     "spec.versions until a storage migration ensures no data "
                     "remains persisted in ",
                     name, " and removes ", name,
                     " from status.storedVersions")));
  }
}

void CheckApproval(const Value& definition, FieldErrors& errors) {
  const Approval approval = ApprovalOf(definition);
  const FieldPath path =
      FieldPath("metadata.annotations").Key(kApprovalAnnotation);
  if (approval.state == Approval::State::kMissing) {
    errors.push_back(FieldError::Required(path, approval.message));
  } else if (approval.state == Approval::State::kInvalid) {
    errors.push_back(FieldError::Invalid(
        path, AnnotationsOf(definition)[kApprovalAnnotation],
        approval.message));
  }
}

}  // namespace

void CheckDefinition(const Value& definition, const Value& old, Release release,
                     FieldErrors& errors) {
  const Value& spec = definition["spec"];
  const absl::string_view name = NameOf(definition);
  if (old.is_null() && !name.empty() &&
      name != absl::StrCat(spec["names"]["plural"].as_string(), ".",
                           spec["group"].as_string())) {
    errors.push_back(FieldError::Invalid(
        "metadata.name", name, R"(must be spec.names.plural+"."+spec.group)"));
  }
  if (!spec.SameAs(old["spec"])) CheckSpec(definition, old, release, errors);
  CheckDefinitionStatus(definition, errors);
  CheckStoredVersions(definition, errors);
  if (ApprovalOf(definition).state != ApprovalOf(old).state) {
    CheckApproval(definition, errors);
  }
}

void CheckDefinitionStatus(const Value& definition, FieldErrors& errors) {
  CheckNames(definition["status"]["acceptedNames"], "status.acceptedNames",
             errors);
}

}  // namespace reckon
