// Mutating and validating webhook configurations.

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/rules.h"
#include "model/base/go_pattern.h"
#include "model/cel/expression.h"
#include "model/meta/webhook_config.h"

namespace reckon {
namespace {

void ValidateWildcardAlone(Field list, absl::string_view noun) {
  list.Require();
  if (list.size() > 1 && list.value().Contains("*")) {
    list.Invalid(
        absl::StrCat("if '*' is present, must not specify other ", noun));
  }
}

void ValidateRuleResources(Field resources) {
  resources.Require();
  bool has_plain = false;
  for (const Field resource : resources.items()) {
    resource.Require();
    has_plain |= resource != "*" && !resource.empty() &&
                 !absl::StrContains(resource.text(), '/');
  }
  if (resources.size() > 1 && resources.value().Contains("*/*")) {
    resources.Invalid("if '*/*' is present, must not specify other resources");
  }
  if (has_plain && resources.value().Contains("*")) {
    resources.Invalid(
        "if '*' is present, must not specify other resources without "
        "subresources");
  }
}

void ValidateRule(Field rule) {
  ValidateWildcardAlone(rule["operations"], "operations");
  for (const Field operation : rule["operations"].items()) {
    operation.OneOf({"*", "CONNECT", "CREATE", "DELETE", "UPDATE"});
  }
  ValidateWildcardAlone(rule["apiGroups"], "API groups");
  ValidateWildcardAlone(rule["apiVersions"], "API versions");
  for (const Field version : rule["apiVersions"].items()) version.Require();
  ValidateRuleResources(rule["resources"]);
  rule["scope"].OneOf({"*", "Cluster", "Namespaced"});
}

void ValidateReviewVersions(Field versions) {
  if (!versions.Require("must specify one of v1, v1beta1")) return;
  TextSet seen;
  for (const Field version : versions.items()) {
    if (!seen.insert(version.text()).second)
      version.Invalid("duplicate version");
    version.Must(CheckDns1035Label);
  }
  if (!seen.contains("v1") && !seen.contains("v1beta1")) {
    versions.Invalid("must include at least one of v1, v1beta1");
  }
}

void ValidateMatch(Field text, PatternSet& patterns) {
  const absl::StatusOr<cel::Expression> compiled = cel::Expression::Compile(
      text.text(), {"object", "oldObject", "request"}, patterns);
  if (!compiled.ok()) {
    text.Invalid(
        absl::StrCat("compilation failed: ", compiled.status().message()));
  } else if (!IsOneOf(compiled->result_type(), {"bool", "dyn"})) {
    text.Invalid(absl::StrCat("must evaluate to bool but got ",
                              compiled->result_type()));
  }
}

void ValidateWebhook(Field hook, PatternSet& patterns) {
  ValidateDomain(hook["name"], 3);
  for (const Field rule : hook["rules"].items()) ValidateRule(rule);
  hook["failurePolicy"].OneOf({"Fail", "Ignore"});
  hook["matchPolicy"].OneOf({"Equivalent", "Exact"});
  if (hook["sideEffects"].Require("must specify one of None, NoneOnDryRun")) {
    hook["sideEffects"].OneOf({"None", "NoneOnDryRun"});
  }
  if (const Field timeout = hook["timeoutSeconds"];
      timeout.number() < 1 || timeout.number() > 30) {
    timeout.Invalid("the timeout value must be between 1 and 30 seconds");
  }
  hook["namespaceSelector"].Selector();
  hook["objectSelector"].Selector();
  hook["reinvocationPolicy"].OneOf({"IfNeeded", "Never"});
  ValidateClientConfig(hook["clientConfig"].value(),
                       hook["clientConfig"].path(), hook.errors());
  hook["matchConditions"].MaxItems(64);
  TextSet names;
  for (const Field condition : hook["matchConditions"].items()) {
    if (condition["expression"].Require())
      ValidateMatch(condition["expression"], patterns);
    if (condition["name"].Require(CheckQualifiedName))
      condition["name"].Unique(names);
  }
  ValidateReviewVersions(hook["admissionReviewVersions"]);
}

void ValidateConfiguration(Field object) {
  TextSet names;
  PatternSet patterns;
  for (const Field hook : object["webhooks"].items()) {
    ValidateWebhook(hook, patterns);
    if (!hook["name"].empty()) hook["name"].Unique(names);
  }
}

}  // namespace

void AddWebhooks(RuleBook& book) {
  for (absl::string_view kind :
       {"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}) {
    book.push_back({.kind = kind,
                    .traits = {.unconditional_update = false},
                    .generation = "webhooks",
                    .validate = ValidateConfiguration});
  }
}

}  // namespace reckon
