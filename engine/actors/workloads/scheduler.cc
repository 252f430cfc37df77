#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/actors/workloads/model.h"
#include "engine/actors/workloads/pod_affinity.h"
#include "model/json.h"
#include "model/meta/quantity.h"
#include "model/object.h"

namespace reckon {
namespace {

absl::Span<const Value> RequiredTerms(const Value& pod_spec) {
  return pod_spec["affinity"]["nodeAffinity"][kRequired]["nodeSelectorTerms"]
      .items();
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

// A Node that does not say what it offers has room for anything.
bool HasRoom(const Value& node, const Value& requests, const Look& look) {
  const Value& offered = node["status"]["allocatable"];
  if (offered.empty()) return true;
  const Value& taken = look.index.RequestedOf(std::string(NameOf(node)));
  const absl::Span<const Member> wanted = requests.members();
  return std::all_of(wanted.begin(), wanted.end(), [&](const Member& request) {
    const Quantity amount = Quantity::Of(request.value);
    return amount.is_zero() || amount + Quantity::Of(taken[request.key()]) <=
                                   Quantity::Of(offered[request.key()]);
  });
}

// Of the nodes that suit, the one with the fewest Pods; empty if none does.
std::string BestNode(const Value& pod_spec, const Look& look,
                     absl::FunctionRef<bool(const Value&)> suits) {
  // A DaemonSet's Pod names its node.
  if (const absl::Span<const Value> terms = RequiredTerms(pod_spec);
      terms.size() == 1) {
    const Value& field = terms[0]["matchFields"].item(0);
    if (field["operator"] == "In" && field["values"].size() == 1) {
      const std::string name = field["values"].item(0).copy_string();
      const Value& node = look.state.Get({kNodes, "", name});
      return !node.is_null() && suits(node) ? name : "";
    }
  }
  for (const Index::Item& node : look.index.nodes()) {
    if (suits(look.state.Get(node.key))) return node.key.name;
  }
  return "";
}

}  // namespace

bool FitsNode(const Value& pod_spec, const Value& node) {
  for (const Value& taint : node["spec"]["taints"].items()) {
    // Every node is healthy, also one that has not reported so.
    const bool harmless = taint["effect"] == "PreferNoSchedule" ||
                          taint["key"] == "node.kubernetes.io/not-ready";
    if (!harmless && !Tolerates(pod_spec, taint)) return false;
  }
  static const Value* const cordon = new Value(Json(
      R"({"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"})"));
  if (node["spec"]["unschedulable"].as_bool() && !Tolerates(pod_spec, *cordon))
    return false;
  const absl::Span<const Value> terms = RequiredTerms(pod_spec);
  return Selects(Value::Object({{"matchLabels", pod_spec["nodeSelector"]}}),
                 LabelsOf(node)) &&
         (terms.empty() ||
          std::any_of(terms.begin(), terms.end(),
                      [&](const Value& term) { return FitsTerm(term, node); }));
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
  const Value requests = RequestsOf(spec);
  const PodAffinity affinity(pod, look);
  // Why the Node that came closest does not suit.
  enum Miss { kSelector, kRoom, kAffinity } miss = kSelector;
  constexpr absl::string_view kMisses[] = {
      "no node matches the Pod's selector, affinity and tolerations",
      "no node has enough of the resources that the Pod requests",
      "no node satisfies the Pods' affinity and anti-affinity"};
  const auto suits = [&](const Value& node) {
    if (!FitsNode(spec, node)) return false;
    if (!look.config.extended()) return true;
    const bool has_room = HasRoom(node, requests, look);
    miss = std::max(miss, has_room ? kAffinity : kRoom);
    return has_room && affinity.Allows(node);
  };
  const std::string node = has_claims ? BestNode(spec, look, suits) : "";
  if (node.empty()) {
    if (Step step = has_claims ? NextExtraNode(look, suits) : std::nullopt)
      return step;
    return StatusStep(
        look, kPods, pod,
        WithCondition(pod, "PodScheduled", false, "Unschedulable",
                      has_claims ? kMisses[miss] : kUnboundClaims, look.now));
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
