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
#include "engine/admission/webhook_match.h"
#include "engine/catalog.h"
#include "model/meta/selector.h"
#include "model/meta/type_name.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kPolicies[] =
    "validatingadmissionpolicies.admissionregistration.k8s.io";
constexpr char kBindings[] =
    "validatingadmissionpolicybindings.admissionregistration.k8s.io";
constexpr size_t kMaxMessageBytes = 5 << 10;

// Else a policy could keep itself from being removed, or lock everyone out.
bool IsExempt(const Kind& kind) {
  return kind.storage == kPolicies || kind.storage == kBindings ||
         kind.group == "authentication.k8s.io" ||
         kind.group == "authorization.k8s.io";
}

struct Failure {
  std::string message;
  absl::string_view reason = "Invalid";
  // Whether it refuses the request whatever the binding's actions are.
  bool always_denies = false;
};

// Null for a request at cluster scope.
Value NamespaceObjectOf(const Admission& admission) {
  const Value& ns = admission.context.state.Get(
      {"namespaces", "", std::string(admission.ns)});
  if (ns.is_null()) return ns;
  return ns.Without("apiVersion")
      .Without("kind")
      .WithoutPath({"metadata", "managedFields"})
      .WithoutPath({"metadata", "ownerReferences"});
}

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
      CompileExpressions(spec);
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

// The objects that a binding has its policy evaluated with, once each. `kind`
// is null if the policy takes none.
ApiStatusOr<std::vector<Value>> ParamsOf(const Value& reference,
                                         const Kind* kind,
                                         const Admission& admission) {
  if (kind == nullptr || reference.is_null()) return std::vector<Value>(1);
  absl::string_view ns = reference["namespace"].as_string();
  if (!kind->namespaced && !ns.empty()) {
    return ApiStatus::Unclassified(
        "paramRef.namespace must not be provided for a cluster-scoped "
        "`paramKind`");
  }
  if (kind->namespaced && ns.empty()) {
    ns = admission.kind.storage == "namespaces" ? admission.name : admission.ns;
    if (ns.empty()) {
      return ApiStatus::Unclassified(
          "cannot use namespaced paramRef in policy binding that matches "
          "cluster-scoped resources");
    }
  }
  const State& state = admission.context.state;
  std::vector<Value> params;
  if (reference.Has("name")) {
    const Value& named =
        state.Get(kind->KeyOf(ns, reference["name"].as_string()));
    if (!named.is_null()) params.push_back(named);
  } else if (const auto selector =
                 LabelSelector::FromValue(reference["selector"]);
             selector.ok()) {
    state.ForEach(kind->storage, ns, [&](const Value& object) {
      if (selector->Matches(LabelsOf(object))) params.push_back(object);
    });
  }
  if (params.empty() && reference["parameterNotFoundAction"] == "Deny") {
    return ApiStatus::Unclassified(
        "no params found for policy binding with `Deny` "
        "parameterNotFoundAction");
  }
  for (Value& object : params) {
    RECKON_ASSIGN_OR_RETURN(object, kind->Serve(object, admission.context));
  }
  return params;
}

// Every binding is heard, since a later one may warn. The first refusal counts.
class PolicyJudge {
 public:
  explicit PolicyJudge(const Admission& admission) : admission_(admission) {}

  void Judge(const Value& policy, const Value& binding) {
    const Value& spec = policy["spec"];
    const auto misconfigured = [&](const Value& culprit,
                                   absl::string_view why) {
      if (IgnoresFailures(spec)) return;
      Deny(policy, culprit,
           {absl::StrCat("failed to configure ",
                         culprit.is_null() ? "policy: " : "binding: ", why)});
    };
    if (spec["matchConstraints"].is_null()) return;
    const ApiStatusOr<const Kind*> version =
        MatchResources(spec["matchConstraints"], admission_);
    if (!version.ok()) return misconfigured({}, version.status().message());
    if (*version == nullptr) return;
    const Value& wanted = spec["paramKind"];
    const Kind* param_kind = admission_.context.catalog.FindKind(
        wanted["apiVersion"].as_string(), wanted["kind"].as_string());
    if (!wanted.is_null() && param_kind == nullptr) {
      return misconfigured(
          {}, absl::StrCat("failed to find resource referenced by paramKind: '",
                           DescribeType(wanted), "'"));
    }
    const ApiStatus status = JudgeBound(policy, binding, **version, param_kind);
    if (!status.ok()) misconfigured(binding, status.message());
  }

  const ApiStatus& refusal() const { return refusal_; }

 private:
  // An error is one of the binding's configuration.
  ApiStatus JudgeBound(const Value& policy, const Value& binding,
                       const Kind& version, const Kind* param_kind) {
    const Value& spec = binding["spec"];
    RECKON_ASSIGN_OR_RETURN(const Kind* bound,
                            MatchResources(spec["matchResources"], admission_));
    if (bound == nullptr) return {};
    RECKON_ASSIGN_OR_RETURN(const std::vector<Value> all_params,
                            ParamsOf(spec["paramRef"], param_kind, admission_));
    if (all_params.empty()) return {};
    RECKON_ASSIGN_OR_RETURN(const WebhookView view,
                            ViewIn(version, admission_));
    for (const Value& params : all_params) {
      const absl::StatusOr<std::vector<Failure>> failures =
          Evaluate(policy["spec"], view, params);
      if (failures.ok()) {
        for (const Failure& failure : *failures) Act(policy, binding, failure);
      } else if (!IgnoresFailures(policy["spec"])) {
        Act(policy, binding, {std::string(failures.status().message())});
      }
    }
    return {};
  }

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
  const State& state = admission.context.state;
  if (state.collection(kBindings).empty() || IsExempt(admission.kind))
    return {};
  PolicyJudge judge(admission);
  state.ForEach(kBindings, "", [&](const Value& binding) {
    const Value& policy =
        state.Get({kPolicies, "", binding["spec"]["policyName"].copy_string()});
    if (!policy.is_null()) judge.Judge(policy, binding);
  });
  return judge.refusal();
}

}  // namespace reckon
