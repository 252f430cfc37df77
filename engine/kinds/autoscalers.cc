// HorizontalPodAutoscalers, which are stored and checked as autoscaling/v2.

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/kinds/autoscaler_versions.h"
#include "engine/kinds/pod_spec.h"
#include "engine/kinds/rules.h"
#include "model/meta/quantity.h"
#include "model/object.h"

namespace reckon {
namespace {

void ValidateReference(Field reference) {
  reference["kind"].Require(CheckPathSegment);
  reference["name"].Require(CheckPathSegment);
}

void ValidatePositive(Field number) {
  if (number && number.number() < 1) number.Invalid("must be greater than 0");
}

void ValidateTarget(Field target) {
  const Field type = target["type"];
  type.Require("must specify a metric target type");
  if (!IsOneOf(type.text(), {"Utilization", "Value", "AverageValue"})) {
    type.Invalid("must be either Utilization, Value, or AverageValue");
  }
  for (const Field amount : {target["value"], target["averageValue"]}) {
    if (amount && Quantity::Of(amount.value()).sign() <= 0)
      amount.Invalid("must be positive");
  }
  ValidatePositive(target["averageUtilization"]);
}

void ValidateSource(Field source) {
  const absl::string_view type = source.key();
  const Field target = source["target"];
  const Field average = target["averageValue"];
  if (type == "resource" || type == "containerResource") {
    if (source["name"].Require("must specify a resource name") &&
        type == "containerResource") {
      ValidateContainerResourceName(source["name"], source["name"].text());
    }
    if (type == "containerResource" &&
        source["container"].Require("must specify a container")) {
      source["container"].Must(CheckDnsLabel);
    }
    ValidateTarget(target);
    if (!target["averageUtilization"] && !average) {
      target["averageUtilization"].Required(
          "must set either a target raw value or a target utilization");
    } else if (target["averageUtilization"]) {
      average.Forbid(
          "may not set both a target raw value and a target utilization");
    }
    return;
  }
  if (type == "object") ValidateReference(source["describedObject"]);
  if (source["metric"]["name"].Require("must specify a metric name")) {
    source["metric"]["name"].Must(CheckPathSegment);
  }
  ValidateTarget(target);
  if (type == "pods") {
    average.Require("must specify a positive target averageValue");
  } else if (!target["value"]) {
    average.Require(
        type == "object"
            ? "must set either a target value or averageValue"
            : "must set either a target value for metric or a per-pod target");
  } else if (type == "external" && average) {
    target["value"].Forbidden(
        "may not set both a target value for metric and a per-pod target");
  }
}

void ValidateMetric(Field metric) {
  const Field type = metric["type"];
  type.Require("must specify a metric source type");
  constexpr absl::string_view kTypes[] = {"ContainerResource", "External",
                                          "Object", "Pods", "Resource"};
  type.OneOf(kTypes);
  std::vector<Field> present;
  for (absl::string_view name :
       {"object", "external", "pods", "resource", "containerResource"}) {
    if (!metric[name]) continue;
    if (present.empty()) ValidateSource(metric[name]);
    present.push_back(metric[name]);
  }
  std::string expected(type.text());
  expected[0] = absl::ascii_tolower(expected[0]);
  if (IsOneOf(type.text(), kTypes)) {
    metric[expected].Require(
        "must populate information for the given metric source");
  }
  for (const Field source : present) {
    if (present.size() > 1 && source.key() != expected) {
      source.Forbidden("must populate the given metric source only");
    }
  }
}

void ValidateScalingRules(Field rules) {
  if (!rules) return;
  const Field window = rules["stabilizationWindowSeconds"];
  if (window.number() < 0)
    window.Invalid("must be greater than or equal to zero");
  if (window.number() > 3600)
    window.Invalid("must be less than or equal to 3600");
  rules["selectPolicy"].OneOf({"Disabled", "Max", "Min"});
  if (Quantity::Of(rules["tolerance"].value()).sign() < 0)
    rules["tolerance"].Invalid("must be greater than or equal to 0");
  // Decoding has taken an empty list for none, and filled in the default.
  const Value& sent = rules.mutation().context.request.body;
  if (sent["spec"]["behavior"][rules.key()]["policies"] == Value::Array())
    rules["policies"].Required("must specify at least one Policy");
  for (const Field policy : rules["policies"].items()) {
    policy["type"].OneOf({"Percent", "Pods"});
    for (const Field number : {policy["value"], policy["periodSeconds"]}) {
      if (number.number() <= 0) number.Invalid("must be greater than zero");
    }
    if (policy["periodSeconds"].number() > 1800) {
      policy["periodSeconds"].Invalid("must be less than or equal to 1800");
    }
  }
}

void ValidateAutoscaler(Field object) {
  const Field spec = object["spec"];
  const Field low = spec["minReplicas"];
  const Field high = spec["maxReplicas"];
  const int least = object.release().Has("HPAScaleToZero") ? 0 : 1;
  if (low.number() < least)
    low.Invalid(absl::StrCat("must be greater than or equal to ", least));
  if (!object.release().Since(35)) {
    ValidatePositive(high);
  } else if (high.number() == 0) {
    high.Required("must be set and greater than 0");
  } else if (high.number() < 0) {
    high.Invalid("must be greater than or equal to 1");
  }
  if (high.number() < low.number())
    high.Invalid("must be greater than or equal to `minReplicas`");
  const Field target = spec["scaleTargetRef"];
  ValidateReference(target);
  if (GroupVersion::Parse(target["apiVersion"].text()).group.empty() &&
      target["kind"] != "ReplicationController") {
    target["apiVersion"].Invalid("apiVersion must specify API group");
  }
  bool scales_from_zero = false;
  for (const Field metric : spec["metrics"].items()) {
    ValidateMetric(metric);
    scales_from_zero |=
        metric["type"] == "Object" || metric["type"] == "External";
  }
  if (low.number() == 0 && !scales_from_zero) {
    spec["metrics"].Forbidden(
        "must specify at least one Object or External metric to support "
        "scaling to zero replicas");
  }
  ValidateScalingRules(spec["behavior"]["scaleUp"]);
  ValidateScalingRules(spec["behavior"]["scaleDown"]);
}

void ValidateAutoscalerStatus(Field object) {
  object["status"]["currentReplicas"].NonNegative();
  object["status"]["desiredReplicas"].NonNegative();
}

// The default metric comes with the conversion to v2.
Value DefaultV1Target(const Value& v1, const Value& canonical) {
  constexpr absl::string_view kTarget[] = {"spec",
                                           "targetCPUUtilizationPercentage"};
  if (!v1.At(kTarget).is_null()) return v1;
  return v1.WithPathOrWithout(kTarget,
                              AutoscalerToV1(AutoscalerToV2(v1)).At(kTarget));
}

// In v1, parts of both the spec and the status are annotations.
ApiStatus SeparateAnnotatedStatus(Mutation& mutation) {
  const absl::string_view kept =
      mutation.subresource.empty() ? "status" : "spec";
  const Value before =
      AutoscalerToV2(mutation.is_create() ? mutation.kind.blank : mutation.old);
  mutation.object =
      AutoscalerToV1(AutoscalerToV2(mutation.object).With(kept, before[kept]));
  return {};
}

}  // namespace

void AddAutoscalers(RuleBook& book) {
  const bool counts = book.release.Has("HPAGeneration");
  book.push_back({.kind = "autoscaling/v2 HorizontalPodAutoscaler",
                  .generation = counts ? "spec" : "",
                  .validate = ValidateAutoscaler,
                  .validate_subresource = ValidateAutoscalerStatus});
  book.push_back({.kind = "autoscaling/v1 HorizontalPodAutoscaler",
                  .generation = counts ? "spec" : "",
                  .defaults = DefaultV1Target,
                  .prepare = SeparateAnnotatedStatus,
                  .validate = ValidateAutoscaler,
                  .validate_subresource = ValidateAutoscalerStatus,
                  .from_stored = AutoscalerToV1,
                  .to_stored = AutoscalerToV2});
}

}  // namespace reckon
