#include "engine/actors/workloads/config.h"

#include <fnmatch.h>

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/base/check.h"
#include "model/base/enum_table.h"
#include "model/json.h"
#include "model/meta/quantity.h"
#include "model/object.h"

namespace reckon {
namespace {

// Those that an operator may stand in for.
constexpr absl::string_view kOptionalModels[] = {
    "cronjob-controller",
    "disruption-controller",
    "endpoint-controller",
    "endpointslice-controller",
    "resourcequota-controller",
    "root-ca-cert-publisher",
    "service-lb-controller",
    "serviceaccount-controller",
    "serviceaccount-token-controller"};
// In the order of PodBehaviour::Outcome.
constexpr auto kOutcomes = MakeEnumTable<PodBehaviour::Outcome>(
    {{PodBehaviour::Outcome::kRun, "run"},
     {PodBehaviour::Outcome::kUnready, "unready"},
     {PodBehaviour::Outcome::kNoImage, "noImage"},
     {PodBehaviour::Outcome::kCrashLoop, "crashLoop"},
     {PodBehaviour::Outcome::kSucceed, "succeed"},
     {PodBehaviour::Outcome::kFail, "fail"}});

absl::Status Expected(absl::string_view path, absl::string_view what,
                      const Value& found) {
  return absl::InvalidArgumentError(
      absl::StrCat(path, ": expected ", what, ", found ", ToJson(found)));
}

absl::Status ReadDuration(absl::string_view path, const Value& value,
                          absl::Duration& duration) {
  if (absl::ParseDuration(value.as_string(), &duration) &&
      duration >= absl::ZeroDuration())
    return absl::OkStatus();
  return Expected(path, "a duration such as \"30s\"", value);
}

absl::Status ReadNumber(absl::string_view path, const Value& value, int least,
                        int most, int& number) {
  const int64_t read = value.as_int(least - 1);
  if (read < least || read > most)
    return Expected(path, absl::StrCat(least, " to ", most), value);
  number = static_cast<int>(read);
  return absl::OkStatus();
}

absl::Status ReadCapacity(const Value& value, Value& capacity) {
  if (!value.is_null() && !value.is_object())
    return Expected("workloads.capacity", "a map", value);
  for (const Member& entry : value.members()) {
    const absl::StatusOr<Quantity> amount =
        Quantity::Parse(entry.value.is_string() ? entry.value.copy_string()
                                                : ToJson(entry.value));
    if (!amount.ok() || amount->sign() < 0)
      return Expected(absl::StrCat("workloads.capacity.", entry.key()),
                      "an amount such as \"16Gi\"", entry.value);
    capacity = capacity.With(entry.key(), amount->ToString());
  }
  return absl::OkStatus();
}

absl::Status ReadWithout(const Value& value, WorkloadConfig& config) {
  if (!value.is_null() && !value.is_array())
    return Expected("workloads.without", "a list", value);
  for (const Value& name : value.items()) {
    if (!absl::c_linear_search(kOptionalModels, name.as_string()))
      return Expected("workloads.without",
                      "any of " + absl::StrJoin(kOptionalModels, ", "), name);
    config.without.insert(name.copy_string());
  }
  return absl::OkStatus();
}

absl::Status ReadSetting(const std::string& path, absl::string_view key,
                         const Value& value, PodBehaviour& rule) {
  if (key == "startAfter") return ReadDuration(path, value, rule.start_after);
  if (key == "readyAfter") return ReadDuration(path, value, rule.ready_after);
  if (key == "endAfter") return ReadDuration(path, value, rule.end_after);
  if (key == "stopAfter") return ReadDuration(path, value, rule.stop_after);
  if (key == "exitCode") return ReadNumber(path, value, 1, 255, rule.exit_code);
  if (key == "outcome") {
    const auto outcome = kOutcomes.Find(value.as_string());
    if (!outcome)
      return Expected(path, "one of " + kOutcomes.Join(", "), value);
    rule.outcome = *outcome;
  } else if (key == "labels") {
    const absl::StatusOr<LabelSelector> labels =
        LabelSelector::Parse(value.as_string());
    if (!value.is_string() || !labels.ok())
      return Expected(path, "a selector such as \"app=web\"", value);
    rule.labels = *labels;
  } else if (key == "name" || key == "image") {
    if (!value.is_string())
      return Expected(path, "a pattern such as \"web-*\"", value);
    (key == "name" ? rule.name : rule.image) = value.copy_string();
  } else {
    return Expected(path,
                    "name, image, labels, outcome, exitCode, startAfter, "
                    "readyAfter, endAfter or stopAfter",
                    key);
  }
  return absl::OkStatus();
}

bool Fits(const std::string& pattern, absl::string_view text) {
  return fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0;
}

bool Matches(const PodBehaviour& rule, const Value& pod) {
  const absl::Span<const Value> containers = pod["spec"]["containers"].items();
  return Fits(rule.name, NameOf(pod)) && rule.labels.Matches(LabelsOf(pod)) &&
         std::any_of(containers.begin(), containers.end(),
                     [&](const Value& container) {
                       return Fits(rule.image, container["image"].as_string());
                     });
}

}  // namespace

absl::StatusOr<WorkloadConfig> WorkloadConfig::Parse(const Value& value) {
  if (!value.is_null() && !value.is_object())
    return Expected("workloads", "a map", value);
  for (const Member& member : value.members()) {
    const absl::string_view key = member.key();
    if (key != "nodes" && key != "pods" && key != "controllers" &&
        key != "capacity" && key != "without" && key != "version")
      return Expected(absl::StrCat("workloads.", key),
                      "nodes, pods, capacity, controllers, without or version",
                      key);
  }
  WorkloadConfig config;
  if (value.Has("nodes")) {
    RECKON_RETURN_IF_ERROR(ReadNumber("workloads.nodes", value["nodes"], 0,
                                      kMaxNodes, config.nodes.emplace()));
  }
  if (value.Has("version")) {
    RECKON_RETURN_IF_ERROR(ReadNumber("workloads.version", value["version"], 1,
                                      kLatestVersion, config.version));
  }
  RECKON_RETURN_IF_ERROR(ReadCapacity(value["capacity"], config.capacity));
  RECKON_RETURN_IF_ERROR(ReadWithout(value["without"], config));
  if (value.Has("controllers")) {
    if (!value["controllers"].is_bool())
      return Expected("workloads.controllers", "true or false",
                      value["controllers"]);
    config.controllers = value["controllers"].as_bool();
  }
  if (!value["pods"].is_null() && !value["pods"].is_array())
    return Expected("workloads.pods", "a list", value["pods"]);
  for (const Value& entry : value["pods"].items()) {
    const std::string path =
        absl::StrCat("workloads.pods[", config.pods.size(), "]");
    if (!entry.is_object()) return Expected(path, "a map", entry);
    PodBehaviour& rule = config.pods.emplace_back();
    for (const Member& setting : entry.members()) {
      RECKON_RETURN_IF_ERROR(ReadSetting(absl::StrCat(path, ".", setting.key()),
                                         setting.key(), setting.value, rule));
    }
  }
  return config;
}

PodBehaviour WorkloadConfig::BehaviourOf(const Value& pod) const {
  using Outcome = PodBehaviour::Outcome;
  const auto rule = std::find_if(
      pods.begin(), pods.end(),
      [&](const PodBehaviour& each) { return Matches(each, pod); });
  PodBehaviour behaviour = rule != pods.end() ? *rule : PodBehaviour();
  const absl::string_view policy = pod["spec"]["restartPolicy"].as_string();
  const Outcome outcome = behaviour.outcome.value_or(
      policy == "Always" ? Outcome::kRun : Outcome::kSucceed);
  // A container that ends is started again, if the Pod's policy says so.
  const bool restarts = (outcome == Outcome::kFail && policy != "Never") ||
                        (outcome == Outcome::kSucceed && policy == "Always");
  behaviour.outcome = restarts ? Outcome::kCrashLoop
                      : outcome == Outcome::kCrashLoop && policy == "Never"
                          ? Outcome::kFail
                          : outcome;
  return behaviour;
}

}  // namespace reckon
