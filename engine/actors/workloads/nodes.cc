// Makes Nodes, lifts the taint that they join with, and ends the Pods that no
// kubelet will.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/actors/workloads/model.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr int kZones = 3;

// Roomy, so that only a scenario that asks for it runs short.
constexpr char kCapacity[] = R"({"cpu": "64", "ephemeral-storage": "1Ti",
                                 "memory": "256Gi", "pods": "10k"})";

Value Address(absl::string_view type, absl::string_view address) {
  return Value::Object({{"address", address}, {"type", type}});
}

Value WithMachine(Value node, int64_t number, const Look& look) {
  node = WithLabel(node, "topology.kubernetes.io/region", "region");
  node = WithLabel(node, "topology.kubernetes.io/zone",
                   "zone-" + std::string(1, "abc"[(number - 1) % kZones]));
  for (const auto& [type, reason] :
       {std::pair("MemoryPressure", "KubeletHasSufficientMemory"),
        std::pair("DiskPressure", "KubeletHasNoDiskPressure"),
        std::pair("PIDPressure", "KubeletHasSufficientPID")})
    node = WithCondition(node, type, false, reason, "", look.now);
  Value capacity = Json(kCapacity);
  for (const Member& entry : look.config.capacity.members())
    capacity = capacity.With(entry.key(), entry.value);
  const Value addresses =
      Value::Array({Address("InternalIP", absl::StrCat("10.64.", number / 250,
                                                       ".", 1 + number % 250)),
                    Address("Hostname", NameOf(node))});
  const Value info =
      Value::Object({{"architecture", "amd64"},
                     {"containerRuntimeVersion", "containerd://2.0.0"},
                     {"kubeletVersion",
                      absl::StrCat("v", look.settings.release.version(), ".0")},
                     {"operatingSystem", "linux"}});
  return node.With("status", node["status"]
                                 .With("addresses", addresses)
                                 .With("allocatable", capacity)
                                 .With("capacity", capacity)
                                 .With("nodeInfo", info));
}

Value NewNode(int64_t number, const Look& look) {
  const std::string name = absl::StrCat("node-", number);
  const Value labels = Value::Object({{"kubernetes.io/arch", "amd64"},
                                      {"kubernetes.io/hostname", name},
                                      {"kubernetes.io/os", "linux"},
                                      {kSimulatedLabel, "true"}});
  const Value node = WithCondition(
      WithMetadata(WithMetadata(nullptr, "name", name), "labels", labels),
      "Ready", true, "KubeletReady", "", look.now);
  return look.config.extended() ? WithMachine(node, number, look) : node;
}

// A Node that takes a lost one's name must not bring its Pods back to life.
Step CreateNode(int64_t number, const Look& look) {
  const std::string name = absl::StrCat("node-", number);
  if (look.config.extended() && look.index.IsLost(name)) {
    for (const Index::Item& pod : look.index.PodsOn(name)) {
      if (!HasEnded(look.state.Get(pod.key))) return std::nullopt;
    }
  }
  return CreateStep(look, kNodes, NewNode(number, look));
}

}  // namespace

Step NextNode(const Look& look) {
  const int64_t number = look.index.node_numbers().NextAbsent(1);
  if (number > look.config.nodes.value_or(1) || look.index.HasOwnNodes())
    return std::nullopt;
  return CreateNode(number, look);
}

Step NextExtraNode(const Look& look,
                   absl::FunctionRef<bool(const Value&)> suits) {
  if (!look.config.extended() || look.config.nodes.has_value() ||
      look.index.HasOwnNodes())
    return std::nullopt;
  const IntervalSet& taken = look.index.node_numbers();
  const int64_t first = taken.NextAbsent(1);
  // The Pod may need one of the other zones.
  int64_t number = first;
  for (int tried = 0; tried < kZones && number <= WorkloadConfig::kMaxNodes;
       ++tried, number = taken.NextAbsent(number + 1)) {
    if (suits(NewNode(number, look))) return CreateNode(first, look);
  }
  return std::nullopt;
}

std::string AddressOfNode(const std::string& name, const State& state) {
  for (const Value& address :
       state.Get({kNodes, "", name})["status"]["addresses"].items()) {
    if (address["type"] == "InternalIP")
      return address["address"].copy_string();
  }
  const uint64_t hash = StableHash(0, name);
  return absl::StrCat("10.65.", hash & 255, ".", 1 + (hash >> 8) % 254);
}

Step NextForNode(const ObjectKey& key, Look& look) {
  if (key.name.empty()) return NextNode(look);
  const Value& node = look.state.Get(key);
  if (!ConditionHolds(node, "Ready")) return std::nullopt;
  const Value& taints = node["spec"]["taints"];
  for (size_t i = 0; i < taints.size(); ++i) {
    if (taints.item(i)["key"] == "node.kubernetes.io/not-ready")
      return ChangeStep(
          look, kNodes, node,
          node.WithPath({"spec", "taints"}, taints.WithoutItem(i)));
  }
  return std::nullopt;
}

Step NextForPodCollector(const ObjectKey& key, Look& look) {
  const Value& pod = look.state.Get(key);
  const std::string node = pod["spec"]["nodeName"].copy_string();
  if (node.empty() ? !IsDeleting(pod) : !look.index.IsLost(node))
    return std::nullopt;
  if (HasEnded(pod)) {
    const bool is_removed =
        IsDeleting(pod) &&
        pod["metadata"]["deletionGracePeriodSeconds"].as_int() == 0;
    return is_removed ? std::nullopt : RemovePod(pod, look);
  }
  Value failed = pod.WithPath({"status", "phase"}, "Failed");
  if (!node.empty()) {
    failed = WithCondition(failed, "DisruptionTarget", true, "DeletionByPodGC",
                           "PodGC: node no longer exists", look.now);
    failed = WithCondition(failed, "Ready", false, "PodFailed", "", look.now);
  }
  return StatusStep(look, kPods, pod, failed);
}

}  // namespace reckon
