#include <algorithm>
#include <tuple>

#include "absl/strings/numbers.h"
#include "model/object.h"
#include "sim/workloads/model.h"

namespace reckon {
namespace {

// Lower goes first when there are too many.
auto Worth(const Value& pod) {
  int cost = 0;
  if (!absl::SimpleAtoi(
          AnnotationsOf(pod)["controller.kubernetes.io/pod-deletion-cost"]
              .as_string(),
          &cost))
    cost = 0;
  return std::make_tuple(!pod["spec"]["nodeName"].empty(),
                         pod["status"]["phase"].as_string() == "Running",
                         IsReady(pod), cost);
}

Value StatusOf(const Value& set, const std::vector<Value>& pods, Look& look) {
  const LabelSelector template_labels =
      LabelSelector::FromValue(
          Value::Object({{"matchLabels", LabelsOf(set["spec"]["template"])}}))
          .value();
  const auto count = [&](auto holds) {
    return std::count_if(pods.begin(), pods.end(), holds);
  };
  return Value::Object({{"availableReplicas", count([&](const Value& pod) {
                           return IsAvailable(pod, set, look);
                         })},
                        {"fullyLabeledReplicas", count([&](const Value& pod) {
                           return template_labels.Matches(LabelsOf(pod));
                         })},
                        {"observedGeneration", GenerationOf(set)},
                        {"readyReplicas", count(IsReady)},
                        {"replicas", pods.size()}});
}

}  // namespace

Step NextForReplicaSet(const ObjectKey& key, Look& look) {
  const Value& set = look.state.Get(key);
  if (set.is_null()) return std::nullopt;
  auto [pods, step] = Claim(set, kPods, look);
  if (step.has_value()) return step;
  std::erase_if(
      pods, [](const Value& pod) { return IsDeleting(pod) || HasEnded(pod); });

  const int64_t surplus =
      IsDeleting(set) ? 0 : std::ssize(pods) - set["spec"]["replicas"].as_int();
  if (surplus < 0)
    return CreateStep(look, kPods, NewPod(set, set["spec"]["template"]));
  if (surplus > 0) {
    // Searching from the end takes the newest among equals.
    const auto least = std::min_element(
        pods.rbegin(), pods.rend(),
        [](const Value& a, const Value& b) { return Worth(a) < Worth(b); });
    return DeleteStep(look, kPods, *least, "Background");
  }
  return StatusStep(look, kReplicaSets, set,
                    set.With("status", StatusOf(set, pods, look)));
}

}  // namespace reckon
