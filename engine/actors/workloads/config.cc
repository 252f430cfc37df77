#include "engine/actors/workloads/config.h"

#include <fnmatch.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/base/check.h"
#include "model/base/enum_table.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr int kMaxNodes = 5000;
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

absl::Status ReadSetting(const std::string& path, absl::string_view key,
                         const Value& value, PodBehaviour& rule) {
  if (key == "startAfter") return ReadDuration(path, value, rule.start_after);
  if (key == "readyAfter") return ReadDuration(path, value, rule.ready_after);
  if (key == "endAfter") return ReadDuration(path, value, rule.end_after);
  if (key == "stopAfter") return ReadDuration(path, value, rule.stop_after);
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
                    "name, image, labels, outcome, startAfter, readyAfter, "
                    "endAfter or stopAfter",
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
    if (key != "nodes" && key != "pods" && key != "controllers")
      return Expected(absl::StrCat("workloads.", key),
                      "nodes, pods or controllers", key);
  }
  WorkloadConfig config;
  if (value.Has("nodes")) {
    const int64_t nodes = value["nodes"].as_int(-1);
    if (nodes < 0 || nodes > kMaxNodes)
      return Expected("workloads.nodes", absl::StrCat("0 to ", kMaxNodes),
                      value["nodes"]);
    config.nodes = static_cast<int>(nodes);
  }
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
