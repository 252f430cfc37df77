#include "engine/kinds/actions.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/decide/delete.h"
#include "engine/kinds/defaults.h"
#include "engine/kinds/field.h"
#include "model/base/go_format.h"
#include "model/base/timestamp.h"
#include "model/json.h"
#include "model/meta/condition.h"
#include "model/meta/selector.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kBudgets[] = "poddisruptionbudgets.policy";

Response Done() {
  return {.code = 201,
          .body = Json(R"({"apiVersion": "v1", "kind": "Status", "metadata": {},
                           "status": "Success", "code": 201})")};
}

// Sets a condition to True. `condition` has its type, and any reason.
Value WithTrueCondition(const Value& pod, const Value& condition,
                        absl::Time now) {
  return WithConditionEntry(
      pod, condition.With("status", "True").With("lastProbeTime", nullptr),
      now);
}

ApiStatus CheckTarget(const Value& target) {
  std::vector<std::string> errors;
  if (target.Has("kind") && target["kind"].as_string() != "Node") {
    errors.push_back(FieldError::NotSupported("target.kind", target["kind"],
                                              {"Node", "<empty>"})
                         .ToString());
  }
  if (!target.Has("name"))
    errors.push_back(FieldError::Required("target.name").ToString());
  return errors.empty() ? ApiStatus()
                        : ApiStatus::Unclassified(JoinMessages(errors));
}

// Empty if the Pod has the uid and resourceVersion that `conditions` name.
std::string FailedPrecondition(const Value& pod, const Value& conditions) {
  constexpr absl::string_view kPreconditions[][2] = {
      {"uid", "UID"}, {"resourceVersion", "ResourceVersion"}};
  for (const auto& [field, label] : kPreconditions) {
    const Value& wanted = conditions[field];
    const Value& held = pod["metadata"][field];
    if (wanted.is_null() || wanted == held) continue;
    return absl::StrCat("Precondition failed: ", label,
                        " in precondition: ", wanted.as_string(), ", ", label,
                        " in object meta: ", held.as_string());
  }
  return "";
}

// Why the Pod cannot be bound; empty if it can.
std::string BindingObstacle(const Value& pod) {
  const std::string subject = absl::StrCat("pod ", NameOf(pod));
  if (IsDeleting(pod)) {
    return subject + " is being deleted, cannot be assigned to a host";
  }
  if (const Value& node = pod["spec"]["nodeName"]; !node.empty()) {
    return subject + " is already assigned to node " + Quoted(node.as_string());
  }
  return pod["spec"].Has("schedulingGates")
             ? subject + " has non-empty .spec.schedulingGates"
             : "";
}

ApiStatus BudgetRefusal(absl::string_view cause, bool retry) {
  Value details = Value::Object(
      {{"causes", Value::Array({Value::Object({{"reason", "DisruptionBudget"},
                                               {"message", cause}})})}});
  if (retry) details = details.With("retryAfterSeconds", 10);
  return ApiStatus(
      429, "TooManyRequests",
      "Cannot evict pod as it would violate the pod's disruption budget.",
      details);
}

// Takes one disruption from the budget, unless the Pod is no loss to it.
ApiStatus Spend(Transaction& transaction, const Value& budget,
                const Value& pod) {
  const Value& status = budget["status"];
  const int64_t healthy = status["currentHealthy"].as_int();
  const int64_t desired = status["desiredHealthy"].as_int();
  if (!ConditionHolds(pod, "Ready") &&
      (budget["spec"]["unhealthyPodEvictionPolicy"].as_string() ==
           "AlwaysAllow" ||
       (healthy >= desired && desired > 0))) {
    return {};
  }
  const std::string subject =
      absl::StrCat("The disruption budget ", NameOf(budget));
  if (status["observedGeneration"].as_int() < GenerationOf(budget)) {
    return BudgetRefusal(subject + " is still being processed by the server.",
                         true);
  }
  const int64_t allowed = status["disruptionsAllowed"].as_int();
  if (allowed <= 0) {
    return BudgetRefusal(
        healthy > desired && transaction.context().settings.release.Since(35)
            ? subject + " does not allow evicting pods currently"
            : absl::StrCat(subject, " needs ", desired,
                           " healthy pods and has ", healthy, " currently"),
        false);
  }
  const Value now = FormatTimestamp(transaction.context().now);
  Value spent = status.With("disruptionsAllowed", allowed - 1)
                    .WithPath({"disruptedPods", NameOf(pod)}, now);
  if (allowed == 1) {
    const Value& former = ConditionOf(budget, "DisruptionAllowed");
    const Value exhausted =
        Json(R"({"type": "DisruptionAllowed", "status": "False",
                 "reason": "InsufficientPods", "message": ""})")
            .With("lastTransitionTime", now)
            .With("observedGeneration", status["observedGeneration"]);
    spent = former.is_null()
                ? spent.With("conditions",
                             spent["conditions"].WithAppended(exhausted))
                : WithEachItem(spent, "conditions", [&](const Value& item) {
                    return item.SameAs(former) ? exhausted : item;
                  });
  }
  return transaction
      .Put({kBudgets, std::string(NamespaceOf(budget)),
            std::string(NameOf(budget))},
           budget.With("status", spent))
      .status();
}

ApiStatus HonourBudgets(Transaction& transaction, const Value& pod) {
  if (IsDeleting(pod) || IsOneOf(pod["status"]["phase"].as_string(),
                                 {"Succeeded", "Failed", "Pending"})) {
    return {};
  }
  std::vector<Value> budgets;
  transaction.context().state.ForEach(
      kBudgets, NamespaceOf(pod), [&](const Value& budget) {
        const auto selector =
            LabelSelector::FromValue(budget["spec"]["selector"]);
        if (selector.ok() && selector->Matches(LabelsOf(pod)))
          budgets.push_back(budget);
      });
  if (budgets.size() > 1) {
    return ApiStatus::Unclassified(
        "This pod has more than one PodDisruptionBudget, which the eviction "
        "subresource does not support.");
  }
  return budgets.empty() ? ApiStatus() : Spend(transaction, budgets[0], pod);
}

}  // namespace

ApiStatusOr<Response> Bind(Transaction& transaction, const Kind& pods,
                           const Value& binding) {
  const Context& context = transaction.context();
  const absl::string_view name = NameOf(binding);
  if (!context.request.name.empty() && name != context.request.name) {
    return ApiStatus::BadRequest(
        "name in URL does not match name in Binding object");
  }
  if (ApiStatus status = CheckTarget(binding["target"]); !status.ok())
    return status;
  const ObjectKey key = pods.KeyOf(context.request.ns, name);
  Value pod = context.state.Get(key);
  if (pod.is_null()) return ApiStatus::NotFound(pods.AsResource(name));
  if (const std::string why = FailedPrecondition(pod, binding["metadata"]);
      !why.empty()) {
    return ApiStatus::Conflict(
        pods.AsResource(name),
        absl::StrCat(
            "StorageError: invalid object, Code: 4, Key: /registry/pods/",
            key.ns, "/", name,
            ", ResourceVersion: 0, AdditionalErrorMsg: ", why));
  }
  if (const std::string why = BindingObstacle(pod); !why.empty()) {
    return ApiStatus::Conflict({"", "pods/binding", name}, why);
  }
  pod = WithMetadata(
            pod, "annotations",
            WithDefaultMembers(AnnotationsOf(binding), AnnotationsOf(pod)))
            .WithPath({"spec", "nodeName"}, binding["target"]["name"]);
  if (pods.release.Has("PodTopologyLabelsAdmission"))
    pod = WithMetadata(pod, "labels",
                       WithDefaultMembers(LabelsOf(binding), LabelsOf(pod)));
  if (pods.release.Has("ClearingNominatedNodeNameAfterBinding"))
    pod = pod.With("status", pod["status"].Without("nominatedNodeName"));
  const ApiStatusOr<Value> stored = transaction.Put(
      key, WithTrueCondition(pod, Value::Object({{"type", "PodScheduled"}}),
                             context.now));
  if (!stored.ok()) return stored.status();
  return Done();
}

ApiStatusOr<Response> Evict(Transaction& transaction, const Kind& pods,
                            const Value& eviction) {
  const Context& context = transaction.context();
  const absl::string_view name = context.request.name;
  if (NameOf(eviction) != name) {
    return ApiStatus::BadRequest(
        "name in URL does not match name in Eviction object");
  }
  const Value& options = eviction["deleteOptions"];
  if (const Value& sent = options["dryRun"]; !sent.empty()) {
    const Value asked = Value::Strings(context.request.options.dry_run);
    if (!asked.empty() && asked != sent) {
      return ApiStatus::Unclassified(
          absl::StrCat("Non-matching dry-run options in request and content: ",
                       GoText(asked), " and ", GoText(sent)));
    }
    transaction.SetDryRun();
  }
  const ObjectKey key = pods.KeyOf(context.request.ns, name);
  const Value pod = context.state.Get(key);
  if (pod.is_null()) return ApiStatus::NotFound(pods.AsResource(name));
  if (ApiStatus status = HonourBudgets(transaction, pod); !status.ok())
    return status;

  // Marking the Pod moves it past the resourceVersion that a precondition
  // names. One that fails is left for the delete to refuse.
  Value remaining = options;
  if (FailedPrecondition(pod, options["preconditions"]).empty()) {
    remaining = options.Without("preconditions");
    const Value disrupted = Json(R"({"type": "DisruptionTarget",
      "reason": "EvictionByEvictionAPI", "message": "Eviction API: evicting"})");
    const ApiStatusOr<Value> marked =
        transaction.Put(key, WithTrueCondition(pod, disrupted, context.now));
    if (!marked.ok()) return marked.status();
  }
  const ApiStatusOr<Response> deleted =
      DeleteAdmitted(transaction, pods, key, remaining);
  if (!deleted.ok()) return deleted.status();
  return Done();
}

}  // namespace reckon
