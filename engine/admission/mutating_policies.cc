#include "engine/admission/mutating_policies.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/admission/expressions.h"
#include "engine/admission/patched_object.h"
#include "engine/admission/plugins.h"
#include "engine/admission/policy_match.h"
#include "engine/admission/webhook_match.h"
#include "model/fields/merge.h"
#include "model/object.h"
#include "model/patch/json_patch.h"

namespace reckon {
namespace {

// The paths at which `value` would replace a whole list or struct.
void FindAtomic(const Shape& shape, const Value& value, const std::string& path,
                std::vector<std::string>& paths) {
  if ((value.is_array() || value.is_object()) && shape.IsDeclaredAtomic())
    paths.push_back(path);
  for (const Member& member : value.members()) {
    if (shape.Declares(member.key()))
      FindAtomic(shape.Member(member.key()), member.value,
                 absl::StrCat(path, ".", member.key()), paths);
  }
  for (size_t i = 0; i < value.items().size(); ++i)
    FindAtomic(shape.Item(), value.item(i), absl::StrCat(path, "[", i, "]"),
               paths);
}

absl::StatusOr<Value> WithConfiguration(const WebhookView& view,
                                        const Value& configuration) {
  const Shape shape(SchemaOfBody(view));
  if (const std::string misfits =
          shape.Misfits(configuration, nullptr, /*allow_duplicates=*/false);
      !misfits.empty()) {
    return absl::InvalidArgumentError(
        "error applying patch: failed to convert patch object to typed "
        "object: " +
        misfits);
  }
  std::vector<std::string> atomic;
  FindAtomic(shape, configuration, "", atomic);
  if (!atomic.empty()) {
    return absl::InvalidArgumentError(
        "error applying patch: invalid ApplyConfiguration: may not mutate "
        "atomic arrays, maps or structs: " +
        absl::StrJoin(atomic, ", "));
  }
  if (const std::string misfits =
          shape.Misfits(view.object, nullptr, /*allow_duplicates=*/true);
      !misfits.empty()) {
    return absl::InvalidArgumentError(
        "error applying patch: failed to convert original object to typed "
        "object: " +
        misfits);
  }
  return MergeApplied(shape, view.object,
                      configuration.Without("apiVersion").Without("kind"));
}

// A test that fails leaves the object as it is.
absl::StatusOr<Value> WithPatch(const Value& object, const Value& patch) {
  const ApiStatusOr<Value> patched = ApplyJsonPatch(object, patch);
  if (patched.ok()) return *patched;
  if (FailingOperation(object, patch)["op"] == "test") return object;
  return absl::InvalidArgumentError("JSON Patch: " +
                                    WhyPatchFails(object, patch));
}

std::string Blame(const PolicyCall& call, absl::string_view why) {
  return absl::StrCat(
      "policy ",
      call.binding.is_null()
          ? Quoted(NameOf(call.policy))
          : absl::StrCat("'", NameOf(call.policy), "' with binding '",
                         NameOf(call.binding), "'"),
      " denied request: ", why);
}

}  // namespace

ApiStatus MutatingPolicies::Run() {
  std::vector<PolicyCall> calls = MatchPolicies(admission_, "mutating");
  absl::c_stable_sort(calls,
                      [](const PolicyCall& left, const PolicyCall& right) {
                        return NameOf(left.policy) < NameOf(right.policy);
                      });
  std::vector<std::string> failures;
  for (const PolicyCall& call : calls) {
    if (call.problem.empty()) continue;
    const std::string failure = Blame(call, call.problem);
    if (!absl::c_linear_search(failures, failure)) failures.push_back(failure);
  }
  const bool is_misconfigured = !failures.empty();
  for (const PolicyCall& call : calls) {
    if (call.problem.empty()) RECKON_RETURN_IF_ERROR(Call(call, failures));
  }
  is_second_round_ = true;
  if (failures.empty()) return {};
  Value causes;
  for (const std::string& failure : failures)
    causes = causes.WithAppended(Value::Object({{"message", failure}}));
  return {403, is_misconfigured ? "Forbidden" : "Invalid", failures.front(),
          Refuse(admission_, "").details().With("causes", causes)};
}

ApiStatus MutatingPolicies::Call(const PolicyCall& call,
                                 std::vector<std::string>& failures) {
  const Value& spec = call.policy["spec"];
  const auto fail = [&](const absl::Status& error) {
    if (!IgnoresFailures(spec))
      failures.push_back(Blame(call, error.message()));
  };
  const std::shared_ptr<const CompiledExpressions> compiled =
      CompileExpressions(spec, admission_);
  RECKON_ASSIGN_OR_RETURN(const WebhookView first,
                          ViewIn(*call.version, admission_));
  const absl::StatusOr<bool> met =
      compiled->MeetsConditions(InputsOf(first, call.params));
  if (!met.ok()) fail(met.status());
  const std::string id =
      absl::StrCat(NameOf(call.binding), "/", NameOf(call.params));
  if (!met.value_or(false) || first.object.is_null() ||
      (is_second_round_ && !owed_second_call_.contains(id)))
    return {};
  if (spec["reinvocationPolicy"] == "IfNeeded") owed_second_call_.insert(id);

  for (const cel::AdmissionExpression& mutation : compiled->mutations) {
    RECKON_ASSIGN_OR_RETURN(const WebhookView view,
                            ViewIn(*call.version, admission_));
    cel::AdmissionInputs inputs = InputsOf(view, call.params);
    inputs.namespace_object = NamespaceObjectOf(admission_);
    absl::StatusOr<Value> result =
        cel::AdmissionRun(compiled->compiler, std::move(inputs),
                          cel::AdmissionRun::kBudget)
            .EvaluatePatch(mutation);
    if (result.ok())
      result = result->is_array() ? WithPatch(view.object, *result)
                                  : WithConfiguration(view, *result);
    if (!result.ok()) {
      fail(result.status());
      continue;
    }
    std::vector<std::string> unknown;
    RECKON_ASSIGN_OR_RETURN(admission_.object,
                            InRequestVersion(*result, view, &unknown));
    if (!unknown.empty() && !view.kind.is_custom()) {
      return ApiStatus::Internal(
          "strict decoding error: " +
          absl::StrJoin(unknown, ", ",
                        [](std::string* text, const std::string& path) {
                          *text += "unknown field " + Quoted(path);
                        }));
    }
    applied_ = true;
  }
  return {};
}

}  // namespace reckon
