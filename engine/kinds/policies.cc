// PodDisruptionBudgets, LimitRanges and ResourceQuotas.

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/go_form.h"
#include "engine/kinds/rules.h"
#include "model/meta/quantity.h"

namespace reckon {
namespace {

void ValidateBudget(Field object) {
  const Field spec = object["spec"];
  if (spec["minAvailable"] && spec["maxUnavailable"]) {
    spec.Invalid("minAvailable and maxUnavailable cannot be both set");
  }
  for (const Field bound : {spec["minAvailable"], spec["maxUnavailable"]}) {
    ValidateCountOrPercent(bound);
    ValidateAtMostWhole(bound);
  }
  spec["selector"].Selector();
  spec["unhealthyPodEvictionPolicy"].OneOf({"AlwaysAllow", "IfHealthyBudget"});
}

void ValidateBudgetStatus(Field object) {
  const Field status = object["status"];
  ValidateConditions(status["conditions"]);
  for (absl::string_view count : {"disruptionsAllowed", "currentHealthy",
                                  "desiredHealthy", "expectedPods"}) {
    status[count].NonNegative();
  }
}

void ValidateLimitsOf(Field item, absl::string_view resource) {
  struct Order {
    absl::string_view low, low_noun, high, high_noun, blamed;
  };
  constexpr Order kOrders[] = {
      {"min", "min", "max", "max", "min"},
      {"min", "min", "defaultRequest", "default request", "defaultRequest"},
      {"defaultRequest", "default request", "max", "max", "defaultRequest"},
      {"defaultRequest", "default request", "default", "default limit",
       "defaultRequest"},
      {"min", "min", "default", "default", "default"},
      {"default", "default", "max", "max", "default"}};
  for (const Order& order : kOrders) {
    const Field low = item[order.low].Key(resource);
    const Field high = item[order.high].Key(resource);
    if (!low || !high ||
        Quantity::Of(low.value()) <= Quantity::Of(high.value()))
      continue;
    // Those on `default` show the bound instead.
    const Value& shown =
        ((order.low == order.blamed) != (order.blamed == "default") ? low
                                                                    : high)
            .value();
    item[order.blamed].Key(resource).Invalid(
        shown,
        absl::StrCat(order.low_noun, " value ", low.text(), " is greater than ",
                     order.high_noun, " value ", high.text()));
  }
  const Field ratio = item["maxLimitRequestRatio"].Key(resource);
  if (ratio && Quantity::Of(ratio.value()) < Quantity(1)) {
    ratio.Invalid(absl::StrCat("ratio ", ratio.text(), " is less than 1"));
  }
  const Value& min = item.value()["min"][resource];
  const Value& max = item.value()["max"][resource];
  if (!ratio || min.is_null() || max.is_null()) return;
  const double widest =
      Quantity::Of(max).AsDouble() / Quantity::Of(min).AsDouble();
  if (Quantity::Of(ratio.value()).AsDouble() > widest + 1e-9) {
    ratio.Invalid(absl::StrFormat("ratio %s is greater than max/min = %f",
                                  ratio.text(), widest));
  }
}

void ValidateLimitRange(Field object) {
  TextSet types;
  for (const Field item : object["spec"]["limits"].items()) {
    const Field type = item["type"];
    type.Must(CheckQualifiedName);
    if (CheckQualifiedName(type.text()).empty() &&
        !absl::StrContains(type.text(), '/') &&
        !IsOneOf(type.text(), {"Pod", "Container", "PersistentVolumeClaim"})) {
      type.Invalid("must be a standard limit type or fully qualified");
    }
    type.Unique(types);
    if (type == "Pod") {
      item["default"].Forbid("may not be specified when `type` is 'Pod'");
      item["defaultRequest"].Forbid(
          "may not be specified when `type` is 'Pod'");
    }
    if (type == "PersistentVolumeClaim" && !item["min"]["storage"] &&
        !item["max"]["storage"]) {
      item["limits"].Required(
          "either minimum or maximum storage value is required, but neither "
          "was provided");
    }
    TextSet resources;
    for (absl::string_view list :
         {"max", "min", "default", "defaultRequest", "maxLimitRequestRatio"}) {
      for (const Field entry : item[list].entries()) {
        ValidateResourceName(entry, entry.key());
        resources.insert(entry.key());
      }
    }
    for (absl::string_view resource : resources)
      ValidateLimitsOf(item, resource);
  }
}

void ValidateQuotaAmounts(Field amounts) {
  for (const Field entry : amounts.entries()) {
    ValidateResourceName(entry, entry.key());
    if (!absl::StrContains(entry.key(), '/') &&
        (entry.key() == "storage" || !IsStandardResource(entry.key()))) {
      entry.Invalid(entry.key(), "must be a standard resource for quota");
    }
    ValidateResourceAmount(entry);
  }
}

constexpr absl::string_view kPlainScopes[] = {"Terminating", "NotTerminating",
                                              "BestEffort", "NotBestEffort",
                                              "CrossNamespacePodAffinity"};

bool IsScope(absl::string_view name) {
  return IsOneOf(name, kPlainScopes) || name == "PriorityClass" ||
         name == "VolumeAttributesClass";
}

void ValidateScopeExpression(Field expression) {
  const Field scope = expression["scopeName"];
  const Field op = expression["operator"];
  if (!IsScope(scope.text())) scope.Invalid(scope.text(), "unsupported scope");
  if (IsOneOf(scope.text(), kPlainScopes) && op != "Exists") {
    op.Invalid(
        "must be 'Exists' when scope is any of ResourceQuotaScopeTerminating, "
        "ResourceQuotaScopeNotTerminating, ResourceQuotaScopeBestEffort, "
        "ResourceQuotaScopeNotBestEffort or "
        "ResourceQuotaScopeCrossNamespacePodAffinity");
  }
  const Field values = expression["values"];
  if (op == "In" || op == "NotIn") {
    values.Require(
        "must be at least one value when `operator` is 'In' or 'NotIn' for "
        "scope selector");
  } else if (op != "Exists" && op != "DoesNotExist") {
    op.Invalid("not a valid selector operator");
  } else if (values) {
    values.Invalid(
        "must be no value when `operator` is 'Exist' or 'DoesNotExist' for "
        "scope selector");
  }
}

// Whether the scope can count each of the standard resources in `hard`.
bool Suits(absl::string_view scope, const Value& hard) {
  for (const Member& entry : hard.members()) {
    const absl::string_view name = entry.key();
    if (!IsStandardResource(name)) continue;
    const bool suits =
        scope == "VolumeAttributesClass"
            ? IsOneOf(name, {"persistentvolumeclaims", "requests.storage"})
        : scope == "BestEffort"
            ? name == "pods"
            : IsOneOf(name, {"pods", "cpu", "memory", "requests.cpu",
                             "requests.memory", "limits.cpu", "limits.memory"});
    if (!suits && IsScope(scope)) return false;
  }
  return true;
}

bool Conflict(const TextSet& scopes) {
  return (scopes.contains("BestEffort") && scopes.contains("NotBestEffort")) ||
         (scopes.contains("Terminating") && scopes.contains("NotTerminating"));
}

void WarnOfRequestsOverLimits(Field hard) {
  for (const std::string name :
       {"cpu", "memory", "storage", "ephemeral-storage"}) {
    std::string requests = "requests." + name;
    if (!hard.value().Has(requests) && (name == "cpu" || name == "memory"))
      requests = name;
    const Value& request = hard.value()[requests];
    const Value& limit = hard.value()["limits." + name];
    if (request.is_null() || limit.is_null() ||
        Quantity::Of(request) <= Quantity::Of(limit))
      continue;
    hard.WarnPlainly(absl::StrCat(
        "ResourceQuota ", requests, " (", request.as_string(),
        ") should be less than limits.", name, " (", limit.as_string(), ")"));
  }
}

void ValidateQuota(Field object) {
  constexpr char kUnsuited[] = "unsupported scope applied to resource";
  const Field hard = object["spec"]["hard"];
  ValidateQuotaAmounts(hard);
  if (!object.updating() && object.release().Since(35))
    WarnOfRequestsOverLimits(hard);
  const Field scopes = object["spec"]["scopes"];
  TextSet named;
  for (const Value& scope : scopes.value().items()) {
    if (!named.insert(scope.as_string()).second) continue;
    if (!IsScope(scope.as_string())) scopes.Invalid("unsupported scope");
    if (!Suits(scope.as_string(), hard.value())) scopes.Invalid(kUnsuited);
  }
  if (Conflict(named)) scopes.Invalid("conflicting scopes");
  const Field selector = object["spec"]["scopeSelector"];
  const Field expressions = selector["matchExpressions"];
  TextSet selected;
  for (const Value& expression : expressions.value().items()) {
    const absl::string_view scope = expression["scopeName"].as_string();
    if (selected.insert(scope).second && !Suits(scope, hard.value())) {
      object.errors().push_back(
          {FieldError::Type::kInvalid, expressions.path().text(),
           GoStruct(selector.value(), selector.schema()), kUnsuited});
    }
    ValidateScopeExpression(expressions.Holding(expression));
  }
  if (Conflict(selected))
    expressions.Invalid(scopes.value(), "conflicting scopes");
  TextSet before;
  for (const Value& scope : scopes.old().items())
    before.insert(scope.as_string());
  if (before != named) scopes.Immutable();
}

void ValidateQuotaStatus(Field object) {
  ValidateQuotaAmounts(object["status"]["hard"]);
  ValidateQuotaAmounts(object["status"]["used"]);
}

}  // namespace

void AddPolicies(RuleBook& book) {
  book.push_back({.kind = "PodDisruptionBudget",
                  .traits = {.name_check = CheckPathSegment,
                             .unconditional_update = false},
                  .generation = "spec",
                  .validate = ValidateBudget,
                  .validate_subresource = ValidateBudgetStatus});
  book.push_back({.kind = "LimitRange",
                  .traits = {.create_on_update = true},
                  .validate = ValidateLimitRange});
  book.push_back({.kind = "ResourceQuota",
                  .traits = {.delete_returns_object = true},
                  .validate = ValidateQuota,
                  .validate_subresource = ValidateQuotaStatus});
}

}  // namespace reckon
