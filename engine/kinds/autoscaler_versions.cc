#include "engine/kinds/autoscaler_versions.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/kinds/defaults.h"
#include "engine/kinds/go_form.h"
#include "model/builtin/round_trip.h"
#include "model/builtin/table.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kMetrics[] = "autoscaling.alpha.kubernetes.io/metrics";
constexpr char kCurrentMetrics[] =
    "autoscaling.alpha.kubernetes.io/current-metrics";
constexpr char kConditions[] = "autoscaling.alpha.kubernetes.io/conditions";
constexpr char kBehavior[] = "autoscaling.alpha.kubernetes.io/behavior";

// A metric source's field in v1, in the order written, and its place in v2. A
// "*" stands for "target" in a spec and for "current" in a status.
struct Move {
  absl::string_view source;
  absl::string_view v1;
  absl::string_view v2;
};
constexpr Move kMoves[] = {
    {"object", "target", "describedObject"},
    {"object", "metricName", "metric.name"},
    {"object", "*Value", "*.value"},
    {"object", "selector", "metric.selector"},
    {"object", "averageValue", "*.averageValue"},
    {"pods", "metricName", "metric.name"},
    {"pods", "*AverageValue", "*.averageValue"},
    {"pods", "selector", "metric.selector"},
    {"resource", "name", "name"},
    {"resource", "*AverageUtilization", "*.averageUtilization"},
    {"resource", "*AverageValue", "*.averageValue"},
    {"containerResource", "name", "name"},
    {"containerResource", "*AverageUtilization", "*.averageUtilization"},
    {"containerResource", "*AverageValue", "*.averageValue"},
    {"containerResource", "container", "container"},
    {"external", "metricName", "metric.name"},
    {"external", "metricSelector", "metric.selector"},
    {"external", "*Value", "*.value"},
    {"external", "*AverageValue", "*.averageValue"},
};

std::string Spelled(absl::string_view name, absl::string_view star) {
  return name[0] == '*' ? absl::StrCat(star, name.substr(1))
                        : std::string(name);
}

const Schema& V2Schema() {
  return *FindBuiltinSchema("autoscaling/v2", "HorizontalPodAutoscaler");
}

std::string InOrder(const Value& object,
                    absl::Span<const absl::string_view> keys) {
  std::vector<std::string> members;
  for (absl::string_view key : keys) {
    if (object.Has(key))
      members.push_back(absl::StrCat("\"", key, "\":", ToJson(object[key])));
  }
  return absl::StrCat("{", absl::StrJoin(members, ","), "}");
}

std::string MetricToV1(const Value& metric, absl::string_view star) {
  std::string text = "{\"type\":" + ToJson(metric["type"]);
  for (const Member& source : metric.members()) {
    std::vector<std::string> members;
    for (const Move& move : kMoves) {
      if (move.source != source.key()) continue;
      const std::string place = Spelled(move.v2, star);
      Value value = source.value.At(
          std::vector<absl::string_view>(absl::StrSplit(place, '.')));
      // These amounts are no pointers in v1.
      if (value.is_null() && (move.source == "object" ? move.v1 == "*Value"
                              : star == "current" && move.source != "external"
                                  ? move.v1 == "*AverageValue"
                                  : star == "current" && move.v1 == "*Value")) {
        value = "0";
      }
      if (value.is_null()) continue;
      members.push_back(absl::StrCat(
          "\"", Spelled(move.v1, star), "\":",
          move.v1 == "target" ? InOrder(value, {"kind", "name", "apiVersion"})
                              : ToJson(value)));
    }
    if (members.empty()) continue;
    absl::StrAppend(&text, ",\"", source.key(), "\":{",
                    absl::StrJoin(members, ","), "}");
  }
  return text + "}";
}

Value MetricToV2(const Value& v1, absl::string_view star) {
  Value metric = Value::Object({{"type", v1["type"]}});
  for (const Move& move : kMoves) {
    const Value& value = v1[move.source][Spelled(move.v1, star)];
    if (value.is_null()) continue;
    const std::string place =
        absl::StrCat(move.source, ".", Spelled(move.v2, star));
    metric = metric.WithPath(
        std::vector<absl::string_view>(absl::StrSplit(place, '.')), value);
  }
  const Value untyped = metric;
  for (const Member& source : untyped.members()) {
    const Value& target = source.value["target"];
    if (target.is_null()) continue;
    metric = metric.WithPath({source.key(), "target", "type"},
                             target.Has("averageUtilization") ? "Utilization"
                             : target.Has("averageValue")     ? "AverageValue"
                                                              : "Value");
  }
  return metric;
}

const Value& CpuUtilization(const Value& metric, absl::string_view star) {
  const Value& resource = metric["resource"];
  return resource[resource["name"].as_string() == "cpu" ? star : ""]
                 ["averageUtilization"];
}

Value CpuMetric(const Value& utilization, absl::string_view star) {
  const Value resource = Value::Object(
      {{"name", "cpu"}, {Spelled("*AverageUtilization", star), utilization}});
  return MetricToV2(
      Value::Object({{"type", "Resource"}, {"resource", resource}}), star);
}

// From the names of Go's fields to JSON's.
Value WithLowerCaseKeys(const Value& value) {
  std::vector<Value> items;
  for (const Value& item : value.items())
    items.push_back(WithLowerCaseKeys(item));
  std::vector<Member> members;
  for (const Member& member : value.members()) {
    std::string key(member.key());
    key[0] = absl::ascii_tolower(key[0]);
    members.push_back({key, WithLowerCaseKeys(member.value)});
  }
  if (value.is_array()) return Value::Array(std::move(items));
  return value.is_object() ? Value::Object(std::move(members)) : value;
}

}  // namespace

Value AutoscalerToV1(const Value& v2) {
  Value spec = v2["spec"].Without("metrics").Without("behavior");
  Value status = v2["status"].Without("currentMetrics").Without("conditions");
  std::vector<std::string> metrics, current, conditions;
  for (const Value& metric : v2["spec"]["metrics"].items()) {
    if (const Value& cpu = CpuUtilization(metric, "target"); !cpu.is_null()) {
      spec = WithDefault(spec, "targetCPUUtilizationPercentage", cpu);
    } else {
      metrics.push_back(MetricToV1(metric, "target"));
    }
  }
  for (const Value& metric : v2["status"]["currentMetrics"].items()) {
    if (const Value& cpu = CpuUtilization(metric, "current"); !cpu.is_null()) {
      status = status.With("currentCPUUtilizationPercentage", cpu);
    }
    current.push_back(MetricToV1(metric, "current"));
  }
  for (const Value& condition : v2["status"]["conditions"].items()) {
    conditions.push_back(
        InOrder(condition,
                {"type", "status", "lastTransitionTime", "reason", "message"}));
  }
  Value v1 = v2.With("apiVersion", "autoscaling/v1")
                 .With("spec", spec)
                 .With("status", WithDefault(status, "currentReplicas", 0));
  const auto annotate = [&](absl::string_view key,
                            const std::vector<std::string>& items) {
    if (items.empty()) return;
    v1 = v1.WithPath({"metadata", "annotations", key},
                     absl::StrCat("[", absl::StrJoin(items, ","), "]"));
  };
  annotate(kMetrics, metrics);
  annotate(kCurrentMetrics, current);
  annotate(kConditions, conditions);
  const Value& behavior = v2["spec"]["behavior"];
  if (behavior.is_null()) return v1;
  return v1.WithPath(
      {"metadata", "annotations", kBehavior},
      GoStruct(behavior,
               V2Schema().MemberSchema("spec")->MemberSchema("behavior")));
}

Value AutoscalerToV2(const Value& v1) {
  Value annotations = AnnotationsOf(v1);
  const auto take = [&](absl::string_view key) {
    Value parsed = ParseJson(annotations[key].as_string()).value_or(nullptr);
    annotations = annotations.Without(key);
    return parsed;
  };
  const auto metrics_of = [&](absl::string_view key, absl::string_view star) {
    std::vector<Value> metrics;
    const Value sent = take(key);
    for (const Value& metric : sent.items())
      metrics.push_back(MetricToV2(metric, star));
    return metrics.empty() ? Value() : Value::Array(std::move(metrics));
  };
  Value metrics = metrics_of(kMetrics, "target");
  Value current = metrics_of(kCurrentMetrics, "current");
  const Value behavior = WithLowerCaseKeys(take(kBehavior));
  const Value conditions = take(kConditions);
  if (const Value& cpu = v1["spec"]["targetCPUUtilizationPercentage"];
      !cpu.is_null()) {
    metrics = metrics.WithAppended(CpuMetric(cpu, "target"));
  }
  if (const Value& cpu = v1["status"]["currentCPUUtilizationPercentage"];
      !cpu.is_null() && current.empty()) {
    current = Value::Array({CpuMetric(cpu, "current")});
  }
  const Value bare = WithMetadata(v1, "annotations",
                                  annotations.empty() ? nullptr : annotations)
                         .With("apiVersion", "autoscaling/v2");
  absl::StatusOr<Value> v2 =
      RoundTrip(bare.WithPath({"spec", "metrics"}, metrics)
                    .WithPath({"spec", "behavior"}, behavior)
                    .WithPath({"status", "currentMetrics"}, current)
                    .WithPath({"status", "conditions"}, conditions),
                V2Schema(), nullptr, nullptr);
  // Annotations that cannot be read are ignored.
  if (!v2.ok()) v2 = RoundTrip(bare, V2Schema(), nullptr, nullptr);
  return Defaults::Of(Release()).Apply(v2.value_or(bare), V2Schema(), nullptr);
}

}  // namespace reckon
