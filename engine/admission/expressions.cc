#include "engine/admission/expressions.h"

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "engine/auth/auth.h"
#include "engine/auth/users.h"
#include "engine/catalog.h"
#include "model/json.h"

namespace reckon {
namespace {

using Use = cel::AdmissionCompiler::Use;

// As a SubjectAccessReview would answer.
cel::AccessAnswer Answer(const cel::AccessQuestion& question,
                         Context& context) {
  const std::string& home = question.account_namespace;
  const User user =
      home.empty()
          ? CallingUser(context.request.caller)
          : User{.name = ServiceAccountUser(home, question.account_name),
                 .groups = ServiceAccountGroups(home)};
  Value spec = Value::Object(
      {{"user", user.name}, {"groups", Value::Strings(user.groups)}});
  if (question.path.empty()) {
    spec = spec.With("resourceAttributes",
                     Value::Object({{"verb", question.verb},
                                    {"group", question.group},
                                    {"resource", question.resource},
                                    {"subresource", question.subresource},
                                    {"namespace", question.ns},
                                    {"name", question.name}}));
  } else {
    spec = spec.With(
        "nonResourceAttributes",
        Value::Object({{"verb", question.verb}, {"path", question.path}}));
  }
  const ApiStatusOr<Value> review =
      AnswerReview(*context.catalog.FindKind("authorization.k8s.io/v1",
                                             "SubjectAccessReview"),
                   Value::Object({{"spec", spec}}), context);
  if (!review.ok()) return {};
  const Value& status = (*review)["status"];
  return {status["allowed"].as_bool(), status["reason"].copy_string()};
}

}  // namespace

CompiledExpressions::CompiledExpressions(const Value& spec, Release release)
    : compiler(spec.Has("paramKind"), release) {
  const auto compile = [&](const Value& text, Use use) {
    return compiler.Compile(text.as_string(), use);
  };
  for (const Value& condition : spec["matchConditions"].items())
    conditions.push_back(
        compile(condition["expression"], Use::kMatchCondition));
  for (const Value& variable : spec["variables"].items()) {
    // A failure shows in the expressions that use the variable.
    compiler
        .DeclareVariable(variable["name"].as_string(),
                         variable["expression"].as_string())
        .IgnoreError();
  }
  for (const Value& validation : spec["validations"].items()) {
    validations.push_back(compile(validation["expression"], Use::kValidation));
    messages.emplace_back();
    if (const Value& text = validation["messageExpression"]; !text.empty())
      messages.back() = compile(text, Use::kMessage);
  }
  for (const Value& annotation : spec["auditAnnotations"].items()) {
    audit_values.push_back(
        compile(annotation["valueExpression"], Use::kAuditValue));
  }
  for (const Value& mutation : spec["mutations"].items()) {
    mutations.push_back(
        mutation.Has("jsonPatch")
            ? compile(mutation["jsonPatch"]["expression"], Use::kJsonPatch)
            : compile(mutation["applyConfiguration"]["expression"],
                      Use::kApplyConfiguration));
  }
}

absl::StatusOr<bool> CompiledExpressions::MeetsConditions(
    cel::AdmissionInputs inputs) const {
  cel::AdmissionRun run(compiler, std::move(inputs),
                        cel::AdmissionRun::kMatchConditionBudget);
  bool met = true;
  std::vector<std::string> failures;
  for (const cel::AdmissionExpression& condition : conditions) {
    const absl::StatusOr<Value> holds = run.Evaluate(condition);
    if (absl::IsResourceExhausted(holds.status())) return holds.status();
    if (holds.ok()) {
      met &= holds->as_bool(true);
    } else {
      failures.emplace_back(holds.status().message());
    }
  }
  if (!met || failures.empty()) return met;
  return absl::InvalidArgumentError(JoinMessages(failures));
}

std::shared_ptr<const CompiledExpressions> CompileExpressions(
    const Value& spec, const Admission& admission) {
  constexpr size_t kRemembered = 256;
  static std::mutex mutex;
  static auto& compiled =
      *new std::map<std::string, std::shared_ptr<const CompiledExpressions>>;
  const Release release = admission.context.settings.release;
  std::string key = release.version();
  for (absl::string_view part :
       {"paramKind", "matchConditions", "variables", "validations",
        "auditAnnotations", "mutations"}) {
    AppendJson(spec[part], key);
  }
  const std::lock_guard lock(mutex);
  if (const auto found = compiled.find(key); found != compiled.end())
    return found->second;
  if (compiled.size() == kRemembered) compiled.clear();
  return compiled[key] =
             std::make_shared<const CompiledExpressions>(spec, release);
}

cel::AdmissionInputs InputsOf(const WebhookView& view, const Value& params) {
  return {.object = view.object,
          .old_object = view.old,
          .params = params,
          .request = DescribeRequest(view),
          .authorizer = [&context = view.admission.context](
                            const cel::AccessQuestion& question) {
            return Answer(question, context);
          }};
}

}  // namespace reckon
