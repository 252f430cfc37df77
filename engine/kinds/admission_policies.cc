// Validating and mutating admission policies, and their bindings.

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/kinds/admission_checks.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/rules.h"
#include "model/cel/shape.h"
#include "model/object.h"

namespace reckon {
namespace {

using Compiler = cel::AdmissionCompiler;

bool IsBlank(Field text) {
  return absl::StripAsciiWhitespace(text.text()).empty();
}

// Says whether there is anything but spaces.
bool RequireText(Field text) {
  if (IsBlank(text))
    text.Required(absl::StrCat(text.key(), " is not specified"));
  return !IsBlank(text);
}

void ValidateParamKind(Field param_kind) {
  const auto check = [](Field field, absl::string_view shown,
                        const Complaints& wrong, absl::string_view lead = "") {
    if (!wrong.empty())
      field.Invalid(shown, absl::StrCat(lead, absl::StrJoin(wrong, ",")));
  };
  const Field api_version = param_kind["apiVersion"];
  const absl::string_view text = api_version.text();
  if (std::count(text.begin(), text.end(), '/') > 1) {
    api_version.Invalid(absl::StrCat("unexpected GroupVersion string: ", text));
  } else if (api_version.Require()) {
    const auto [group, version] = GroupVersion::Parse(text);
    if (!group.empty()) check(api_version, group, CheckDnsSubdomain(group));
    if (version.empty()) {
      api_version.Invalid("version must be specified");
    } else {
      check(api_version, version, CheckDns1035Label(version));
    }
  }
  if (const Field kind = param_kind["kind"]; kind.Require()) {
    check(kind, kind.text(),
          CheckDns1035Label(absl::AsciiStrToLower(kind.text())),
          "may have mixed case, but should otherwise match: ");
  }
}

void ValidateMatchResources(Field match) {
  match["matchPolicy"].OneOf({"Equivalent", "Exact"});
  match["namespaceSelector"].Selector();
  match["objectSelector"].Selector();
  for (absl::string_view list : {"resourceRules", "excludeResourceRules"}) {
    for (const Field rule : match[list].items()) {
      TextSet names;
      for (const Field name : rule["resourceNames"].items()) {
        name.Must(CheckPathSegment);
        name.Unique(names);
      }
      ValidateAdmissionRule(rule);
    }
  }
}

void ValidateVariable(Field variable, Compiler& compiler) {
  const Field name = variable["name"];
  if (RequireText(name) && (!CheckCIdentifier(name.text()).empty() ||
                            cel::IsReservedWord(name.text()))) {
    name.Invalid("must be a valid CEL identifier");
  }
  if (const Field text = variable["expression"]; RequireText(text))
    ValidateCompiled(text, compiler.DeclareVariable(name.text(), text.text()));
}

void ValidateValidation(Field validation, Compiler& compiler) {
  if (const Field text = validation["expression"]; RequireText(text)) {
    ValidateCompiled(
        text, compiler.Compile(text.text(), Compiler::Use::kValidation).status);
  }
  if (const Field text = validation["messageExpression"]; !IsBlank(text)) {
    ValidateCompiled(
        text, compiler.Compile(text.text(), Compiler::Use::kMessage).status);
  } else if (text) {
    text.Invalid("must be non-empty if specified");
  }
  const Field message = validation["message"];
  if (message && IsBlank(message)) {
    message.Invalid("must be non-empty if specified");
  } else if (absl::StripAsciiWhitespace(message.text()).find_first_of("\r\n") !=
             absl::string_view::npos) {
    message.Invalid("must not contain line breaks");
  }
  validation["reason"].OneOf({"Forbidden", "Invalid", "RequestEntityTooLarge"});
}

void ValidateAuditAnnotations(Field annotations, Compiler& compiler) {
  if (annotations.size() > 20)
    annotations.Invalid("must not have more than 20 auditAnnotations");
  TextSet keys;
  for (const Field annotation : annotations.items()) {
    const Field key = annotation["key"];
    const Value full_key =
        absl::StrCat(NameOf(annotations.mutation().object), "/", key.text());
    key.Holding(full_key).Must(CheckQualifiedName);
    if (const Field text = annotation["valueExpression"];
        text.size() > 5 << 10) {
      text.Required("must not exceed 5120 bytes in length");
    } else if (RequireText(text)) {
      ValidateCompiled(
          text,
          compiler.Compile(text.text(), Compiler::Use::kAuditValue).status);
    }
    key.Unique(keys);
  }
}

// A deletion has no object to change.
void ValidateMutableOperations(Field match) {
  for (const Value& rule : match.value()["resourceRules"].items()) {
    for (const Value& operation : rule["operations"].items())
      match["resourceRules"]["operations"].Holding(operation).OneOf(
          {"*", "CONNECT", "CREATE", "UPDATE"});
  }
}

void ValidateAnyPolicy(Field spec, Compiler& compiler) {
  spec["failurePolicy"].OneOf({"Fail", "Ignore"});
  if (spec["paramKind"]) ValidateParamKind(spec["paramKind"]);
  if (const Field match = spec["matchConstraints"]; match.Require()) {
    ValidateMatchResources(match);
    match["resourceRules"].Require();
    if (spec.mutation().kind.kind == "MutatingAdmissionPolicy")
      ValidateMutableOperations(match);
  }
  ValidateMatchConditions(spec["matchConditions"], compiler);
  for (const Field variable : spec["variables"].items())
    ValidateVariable(variable, compiler);
}

void ValidateMutation(Field mutation, Compiler& compiler) {
  const Field type = mutation["patchType"];
  if (!type.RequireOneOf({"ApplyConfiguration", "JSONPatch"}) ||
      !IsOneOf(type.text(), {"ApplyConfiguration", "JSONPatch"}))
    return;
  const bool is_patch = type == "JSONPatch";
  const Field own = mutation[is_patch ? "jsonPatch" : "applyConfiguration"];
  const Field other = mutation[is_patch ? "applyConfiguration" : "jsonPatch"];
  const std::string when =
      absl::StrCat("be specified when patchType is ", type.text());
  const Value trimmed = absl::StripAsciiWhitespace(own["expression"].text());
  if (!own) {
    own.Required("must " + when);
  } else if (const Field text = own["expression"].Holding(trimmed);
             text.Require()) {
    ValidateCompiled(
        text,
        compiler
            .Compile(text.text(), is_patch ? Compiler::Use::kJsonPatch
                                           : Compiler::Use::kApplyConfiguration)
            .status);
  }
  if (other)
    other.Invalid(absl::StrCat("{", other.key(), "}"), "must not " + when);
}

void ValidateMutatingPolicy(Field policy) {
  const Field spec = policy["spec"];
  Compiler compiler(spec.value().Has("paramKind"), spec.release());
  ValidateAnyPolicy(spec, compiler);
  spec["mutations"].Require("mutations must contain at least one item");
  for (const Field mutation : spec["mutations"].items())
    ValidateMutation(mutation, compiler);
  spec["reinvocationPolicy"].RequireOneOf({"IfNeeded", "Never"});
}

void ValidatePolicy(Field policy) {
  const Field spec = policy["spec"];
  Compiler compiler(spec.value().Has("paramKind"), spec.release());
  ValidateAnyPolicy(spec, compiler);
  if (!spec["validations"] && !spec["auditAnnotations"]) {
    for (absl::string_view list : {"validations", "auditAnnotations"}) {
      spec[list].Required(
          "validations or auditAnnotations must contain at least one item");
    }
  }
  for (const Field validation : spec["validations"].items())
    ValidateValidation(validation, compiler);
  ValidateAuditAnnotations(spec["auditAnnotations"], compiler);
}

void ValidatePolicyStatus(Field policy) {
  const Field status = policy["status"];
  for (const Field warning :
       status["typeChecking"]["expressionWarnings"].items()) {
    warning["warning"].Require();
    warning["fieldRef"].Require();
  }
  ValidateConditions(status["conditions"]);
}

void ValidateParamRef(Field reference) {
  constexpr char kExclusive[] = "name and selector are mutually exclusive";
  const Field name = reference["name"];
  const Field selector = reference["selector"];
  name.Check(CheckPathSegment);
  if (name && selector) name.Forbidden(kExclusive);
  selector.Selector();
  if (name && selector) selector.Forbidden(kExclusive);
  if (!name && !selector)
    reference.Required("one of name or selector must be specified");
  reference["parameterNotFoundAction"].RequireOneOf({"Deny", "Allow"});
}

void ValidateAnyBinding(Field spec) {
  spec["policyName"].Require(CheckDnsSubdomain);
  if (spec["paramRef"]) ValidateParamRef(spec["paramRef"]);
  ValidateMatchResources(spec["matchResources"]);
}

void ValidateMutatingBinding(Field binding) {
  ValidateAnyBinding(binding["spec"]);
  ValidateMutableOperations(binding["spec"]["matchResources"]);
}

void ValidateBinding(Field binding) {
  ValidateAnyBinding(binding["spec"]);
  const Field actions = binding["spec"]["validationActions"];
  TextSet seen;
  for (const Field action : actions.items()) {
    action.OneOf({"Audit", "Deny", "Warn"});
    action.Unique(seen);
  }
  if (seen.contains("Deny") && seen.contains("Warn")) {
    actions.Invalid(
        "must not contain both Deny and Warn (repeating the same validation "
        "failure information in the API response and headers serves no "
        "purpose)");
  }
  actions.Require("at least one validation action is required");
}

}  // namespace

void AddAdmissionPolicies(RuleBook& book) {
  book.push_back({.kind = "MutatingAdmissionPolicy",
                  .traits = {.unconditional_update = false},
                  .generation = "spec",
                  .validate = ValidateMutatingPolicy});
  book.push_back({.kind = "MutatingAdmissionPolicyBinding",
                  .traits = {.unconditional_update = false},
                  .generation = "spec",
                  .validate = ValidateMutatingBinding});
  book.push_back(
      {.kind = "ValidatingAdmissionPolicy",
       .traits = {.unconditional_update = false,
                  .ignored_subresource_fields = {"metadata", "spec"}},
       .generation = "spec",
       .prepare = KeepOldMetadataOnSubresource,
       .validate = ValidatePolicy,
       .validate_subresource = ValidatePolicyStatus});
  book.push_back({.kind = "ValidatingAdmissionPolicyBinding",
                  .traits = {.unconditional_update = false},
                  .generation = "spec",
                  .validate = ValidateBinding});
}

}  // namespace reckon
