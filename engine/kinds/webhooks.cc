// Mutating and validating webhook configurations.

#include "absl/strings/str_cat.h"
#include "engine/catalog.h"
#include "engine/kinds/admission_checks.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/rules.h"
#include "model/meta/webhook_config.h"

namespace reckon {
namespace {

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

void WarnOfReviews(Field rule) {
  const Value& resources = rule.value()["resources"];
  for (const Value& group : rule.value()["apiGroups"].items()) {
    for (const Value& resource : resources.items()) {
      const Kind* kind = rule.mutation().context.catalog.FindResource(
          group.as_string(), "v1", resource.as_string());
      if (kind != nullptr && kind->is_review())
        rule.Warn(absl::StrCat(kind->storage,
                               " is excluded from admission webhooks; this "
                               "rule will have no effect"));
    }
  }
}

void ValidateWebhook(Field hook, cel::AdmissionCompiler& compiler) {
  ValidateDomain(hook["name"], 3);
  for (const Field rule : hook["rules"].items()) {
    ValidateAdmissionRule(rule);
    if (rule.release().Has("ExcludeAdmissionWebhookVirtualResources"))
      WarnOfReviews(rule);
  }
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
  ValidateMatchConditions(hook["matchConditions"], compiler);
  ValidateReviewVersions(hook["admissionReviewVersions"]);
}

void ValidateConfiguration(Field object) {
  TextSet names;
  cel::AdmissionCompiler compiler(/*has_params=*/false, object.release());
  for (const Field hook : object["webhooks"].items()) {
    ValidateWebhook(hook, compiler);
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
