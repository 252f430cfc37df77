#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "model/json.h"
#include "model/object.h"
#include "sim/workloads/model.h"

namespace reckon {
namespace {

constexpr char kSimulatedLabel[] = "reckon/simulated";

bool Selects(const Value& selector, const Value& labels) {
  const absl::StatusOr<LabelSelector> parsed =
      LabelSelector::FromValue(selector);
  return parsed.ok() && parsed->Matches(labels);
}

bool FitsTerm(const Value& term, const Value& node) {
  for (const Value& field : term["matchFields"].items()) {
    if (field["values"].Contains(NameOf(node)) != (field["operator"] == "In"))
      return false;
  }
  return Selects(term, LabelsOf(node));
}

bool Tolerates(const Value& pod_spec, const Value& taint) {
  const absl::Span<const Value> tolerations = pod_spec["tolerations"].items();
  return std::any_of(
      tolerations.begin(), tolerations.end(), [&](const Value& toleration) {
        return (toleration["key"].empty() ||
                toleration["key"] == taint["key"]) &&
               (toleration["effect"].empty() ||
                toleration["effect"] == taint["effect"]) &&
               (toleration["operator"] == "Exists" ||
                toleration["value"].as_string() == taint["value"].as_string());
      });
}

bool HasItsClaims(const Value& pod, const State& state) {
  for (const Value& volume : pod["spec"]["volumes"].items()) {
    const Value& name = volume["persistentVolumeClaim"]["claimName"];
    const Value& claim =
        state.Get({kClaims, std::string(NamespaceOf(pod)), name.copy_string()});
    if (!name.is_null() &&
        (IsDeleting(claim) || claim["status"]["phase"] != "Bound"))
      return false;
  }
  return true;
}

// Of the nodes that fit, the one with the fewest Pods; empty if none does.
std::string BestNode(const Value& pod, const State& state) {
  std::map<absl::string_view, int> loads;
  state.ForEach(kNodes, "", [&](const Value& node) {
    if (FitsNode(pod["spec"], node)) loads[NameOf(node)] = 0;
  });
  if (loads.size() > 1) {
    state.ForEach(kPods, "", [&](const Value& other) {
      if (const auto load = loads.find(other["spec"]["nodeName"].as_string());
          load != loads.end())
        ++load->second;
    });
  }
  const auto best = std::min_element(
      loads.begin(), loads.end(),
      [](const auto& a, const auto& b) { return a.second < b.second; });
  return best == loads.end() ? "" : std::string(best->first);
}

}  // namespace

bool FitsNode(const Value& pod_spec, const Value& node) {
  for (const Value& taint : node["spec"]["taints"].items()) {
    // Every node is healthy, though nothing lifts the taint that it joins with.
    const bool harmless = taint["effect"] == "PreferNoSchedule" ||
                          taint["key"] == "node.kubernetes.io/not-ready";
    if (!harmless && !Tolerates(pod_spec, taint)) return false;
  }
  static const Value* const cordon = new Value(Json(
      R"({"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"})"));
  if (node["spec"]["unschedulable"].as_bool() && !Tolerates(pod_spec, *cordon))
    return false;
  const absl::Span<const Value> terms =
      pod_spec["affinity"]["nodeAffinity"]
              ["requiredDuringSchedulingIgnoredDuringExecution"]
              ["nodeSelectorTerms"]
                  .items();
  return Selects(Value::Object({{"matchLabels", pod_spec["nodeSelector"]}}),
                 LabelsOf(node)) &&
         (terms.empty() ||
          std::any_of(terms.begin(), terms.end(),
                      [&](const Value& term) { return FitsTerm(term, node); }));
}

Step NextNode(const Look& look) {
  bool all_simulated = true;
  look.state.ForEach(kNodes, "", [&](const Value& node) {
    all_simulated &= LabelsOf(node).Has(kSimulatedLabel);
  });
  for (int number = 1; all_simulated && number <= look.config.nodes; ++number) {
    const std::string name = absl::StrCat("node-", number);
    if (!look.state.Get({kNodes, "", name}).is_null()) continue;
    const Value labels = Value::Object({{"kubernetes.io/arch", "amd64"},
                                        {"kubernetes.io/hostname", name},
                                        {"kubernetes.io/os", "linux"},
                                        {kSimulatedLabel, "true"}});
    const Value node =
        WithMetadata(WithMetadata(nullptr, "name", name), "labels", labels);
    return CreateStep(
        look, kNodes,
        WithCondition(node, "Ready", true, "KubeletReady", "", look.now));
  }
  return std::nullopt;
}

Step NextForScheduler(const ObjectKey& key, Look& look) {
  const Value& pod = look.state.Get(key);
  const Value& spec = pod["spec"];
  if (spec["schedulerName"] != "default-scheduler" ||
      !spec["nodeName"].empty() || !spec["schedulingGates"].empty() ||
      IsDeleting(pod) || HasEnded(pod)) {
    return std::nullopt;
  }
  if (Step step = NextNode(look)) return step;
  const bool has_claims = HasItsClaims(pod, look.state);
  const std::string node = has_claims ? BestNode(pod, look.state) : "";
  if (node.empty()) {
    return StatusStep(
        look, kPods, pod,
        WithCondition(
            pod, "PodScheduled", false, "Unschedulable",
            has_claims
                ? "no node matches the Pod's selector, affinity and tolerations"
                : "the Pod has unbound PersistentVolumeClaims",
            look.now));
  }
  return Request{.verb = Verb::kCreate,
                 .version = "v1",
                 .resource = kPods,
                 .subresource = "binding",
                 .ns = key.ns,
                 .name = key.name,
                 .body = WithMetadata(nullptr, "name", key.name)
                             .WithPath({"target", "name"}, node)};
}

}  // namespace reckon
