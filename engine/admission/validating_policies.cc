// The plugin ValidatingAdmissionPolicy.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/admission/expressions.h"
#include "engine/admission/plugins.h"
#include "engine/admission/policy_match.h"
#include "engine/admission/webhook_match.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr size_t kMaxMessageBytes = 5 << 10;

struct Failure {
  std::string message;
  absl::string_view reason = "Invalid";
  // Whether it refuses the request whatever the binding's actions are.
  bool always_denies = false;
};

std::string MessageOf(const Value& validation, const Value& computed) {
  const auto trimmed = [](const Value& text) {
    return std::string(absl::StripAsciiWhitespace(text.as_string()));
  };
  std::string message = trimmed(computed);
  if (message.empty() || message.size() > kMaxMessageBytes ||
      absl::StrContains(message, '\n')) {
    message = trimmed(validation["message"]);
  }
  return message.empty()
             ? "failed expression: " + trimmed(validation["expression"])
             : message;
}

// Evaluates a policy with one set of parameters. An error spoils the whole.
absl::StatusOr<std::vector<Failure>> Evaluate(const Value& spec,
                                              const WebhookView& view,
                                              const Value& params) {
  const std::shared_ptr<const CompiledExpressions> compiled =
      CompileExpressions(spec, view.admission);
  cel::AdmissionInputs inputs = InputsOf(view, params);
  std::vector<Failure> failures;
  RECKON_ASSIGN_OR_RETURN(const bool met, compiled->MeetsConditions(inputs));
  if (!met) return failures;
  const auto note_error = [&](const absl::Status& error, bool always_denies) {
    if (IgnoresFailures(spec)) return;
    failures.push_back({.message = std::string(error.message()),
                        .always_denies = always_denies});
  };

  inputs.namespace_object = NamespaceObjectOf(view.admission);
  cel::AdmissionRun checks(compiled->compiler, inputs,
                           cel::AdmissionRun::kBudget);
  std::vector<absl::StatusOr<Value>> verdicts;
  for (const cel::AdmissionExpression& validation : compiled->validations) {
    const absl::Status status =
        verdicts.emplace_back(checks.Evaluate(validation)).status();
    if (absl::IsResourceExhausted(status)) return status;
  }

  inputs.authorizer = nullptr;
  cel::AdmissionRun messages(compiled->compiler, inputs, checks.budget());
  for (size_t i = 0; i < verdicts.size(); ++i) {
    if (!verdicts[i].ok()) note_error(verdicts[i].status(), false);
    if (!verdicts[i].ok() || verdicts[i]->as_bool()) continue;
    const Value& validation = spec["validations"].item(i);
    const std::optional<cel::AdmissionExpression>& text = compiled->messages[i];
    Failure& failure = failures.emplace_back();
    failure.message =
        MessageOf(validation,
                  text ? messages.Evaluate(*text).value_or(Value()) : Value());
    if (validation.Has("reason"))
      failure.reason = validation["reason"].as_string();
  }

  // There is no audit log, so only an annotation's failure has an effect.
  cel::AdmissionRun audit(compiled->compiler, std::move(inputs),
                          cel::AdmissionRun::kBudget);
  for (const cel::AdmissionExpression& value : compiled->audit_values) {
    const absl::Status status = audit.Evaluate(value).status();
    if (absl::IsResourceExhausted(status)) return status;
    if (!status.ok()) note_error(status, true);
  }
  return failures;
}

// Every binding is heard, since a later one may warn. The first refusal counts.
class PolicyJudge {
 public:
  explicit PolicyJudge(const Admission& admission) : admission_(admission) {}

  void Judge(const PolicyCall& call) {
    const Value& spec = call.policy["spec"];
    if (!call.problem.empty())
      return Deny(call.policy, call.binding, {call.problem});
    const ApiStatusOr<WebhookView> view = ViewIn(*call.version, admission_);
    if (!view.ok()) {
      if (!IgnoresFailures(spec))
        Deny(call.policy, call.binding,
             {absl::StrCat("failed to configure binding: ",
                           view.status().message())});
      return;
    }
    const absl::StatusOr<std::vector<Failure>> failures =
        Evaluate(spec, *view, call.params);
    if (failures.ok()) {
      for (const Failure& failure : *failures)
        Act(call.policy, call.binding, failure);
    } else if (!IgnoresFailures(spec)) {
      Act(call.policy, call.binding,
          {std::string(failures.status().message())});
    }
  }

  const ApiStatus& refusal() const { return refusal_; }

 private:
  static std::string Describe(const Value& policy, const Value& binding) {
    return absl::StrCat("ValidatingAdmissionPolicy '", NameOf(policy),
                        binding.is_null() ? "" : "' with binding '",
                        NameOf(binding), "'");
  }

  void Act(const Value& policy, const Value& binding, const Failure& failure) {
    const Value& actions = binding["spec"]["validationActions"];
    if (failure.always_denies || actions.Contains("Deny"))
      return Deny(policy, binding, failure);
    const std::string& text = failure.message;
    // No header could carry a control character.
    if (!actions.Contains("Warn") ||
        std::any_of(text.begin(), text.end(), absl::ascii_iscntrl)) {
      return;
    }
    admission_.context.warnings.push_back(absl::StrCat(
        "Validation failed for ", Describe(policy, binding), ": ", text));
  }

  void Deny(const Value& policy, const Value& binding, const Failure& failure) {
    if (!refusal_.ok()) return;
    const std::string message = absl::StrCat(
        Describe(policy, binding), " denied request: ", failure.message);
    const ApiStatus forbidden = Refuse(admission_, message);
    const int code = failure.reason == "Forbidden"               ? 403
                     : failure.reason == "RequestEntityTooLarge" ? 413
                                                                 : 422;
    refusal_ = {
        code, failure.reason, forbidden.message(),
        forbidden.details().With(
            "causes", Value::Array({Value::Object({{"message", message}})}))};
  }

  const Admission& admission_;
  ApiStatus refusal_;
};

}  // namespace

ApiStatus CheckValidatingPolicies(const Admission& admission) {
  PolicyJudge judge(admission);
  for (const PolicyCall& call : MatchPolicies(admission, "validating"))
    judge.Judge(call);
  return judge.refusal();
}

}  // namespace reckon
