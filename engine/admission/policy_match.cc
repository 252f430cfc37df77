#include "engine/admission/policy_match.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/admission/webhook_match.h"
#include "engine/catalog.h"
#include "model/meta/selector.h"
#include "model/meta/type_name.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kGroup[] = "admissionregistration.k8s.io";

// Else a policy could keep itself from being removed, or lock everyone out.
bool IsExempt(const Kind& kind) {
  return (kind.group == kGroup &&
          absl::StrContains(kind.kind, "AdmissionPolicy")) ||
         kind.is_review();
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

void AddCalls(const Value& policy, const Value& binding,
              const Admission& admission, std::vector<PolicyCall>& calls) {
  const Value& spec = policy["spec"];
  const auto misconfigured = [&](const Value& culprit, absl::string_view why) {
    if (IgnoresFailures(spec)) return;
    calls.push_back(
        {policy, culprit,
         absl::StrCat("failed to configure ",
                      culprit.is_null() ? "policy: " : "binding: ", why)});
  };
  if (spec["matchConstraints"].is_null()) return;
  const ApiStatusOr<const Kind*> version =
      MatchResources(spec["matchConstraints"], admission);
  if (!version.ok()) return misconfigured({}, version.status().message());
  if (*version == nullptr) return;
  const Value& wanted = spec["paramKind"];
  const Kind* param_kind = admission.context.catalog.FindKind(
      wanted["apiVersion"].as_string(), wanted["kind"].as_string());
  if (!wanted.is_null() && param_kind == nullptr) {
    return misconfigured(
        {}, absl::StrCat("failed to find resource referenced by paramKind: '",
                         DescribeType(wanted), "'"));
  }
  const ApiStatusOr<const Kind*> bound =
      MatchResources(binding["spec"]["matchResources"], admission);
  if (!bound.ok()) return misconfigured(binding, bound.status().message());
  if (*bound == nullptr) return;
  const ApiStatusOr<std::vector<Value>> all =
      ParamsOf(binding["spec"]["paramRef"], param_kind, admission);
  if (!all.ok()) return misconfigured(binding, all.status().message());
  for (const Value& params : *all)
    calls.push_back({policy, binding, "", *version, params});
}

}  // namespace

std::vector<PolicyCall> MatchPolicies(const Admission& admission,
                                      absl::string_view type) {
  const bool mutating = type == "mutating";
  const State& state = admission.context.state;
  std::vector<PolicyCall> calls;
  state.ForEach(
      mutating
          ? "mutatingadmissionpolicybindings.admissionregistration.k8s.io"
          : "validatingadmissionpolicybindings.admissionregistration.k8s.io",
      "", [&](const Value& binding) {
        const Value& policy =
            state.Get({absl::StrCat(type, "admissionpolicies.", kGroup), "",
                       binding["spec"]["policyName"].copy_string()});
        if (!policy.is_null() && !IsExempt(admission.kind))
          AddCalls(policy, binding, admission, calls);
      });
  return calls;
}

Value NamespaceObjectOf(const Admission& admission) {
  const Value& ns = admission.context.state.Get(
      {"namespaces", "", std::string(admission.ns)});
  if (ns.is_null()) return ns;
  return ns.Without("apiVersion")
      .Without("kind")
      .WithoutPath({"metadata", "managedFields"})
      .WithoutPath({"metadata", "ownerReferences"});
}

}  // namespace reckon
