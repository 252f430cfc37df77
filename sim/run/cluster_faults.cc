#include "sim/run/cluster_faults.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "engine/actor_names.h"
#include "model/object.h"

namespace reckon::sim {
namespace {

constexpr char kPods[] = "pods";

// The loss of a Pod that runs to completion can rightly fail its Job, so only
// those that are meant to run for ever count.
std::vector<Value> RunningPods(const World& world) {
  std::vector<Value> pods;
  world.engine().state().ForEach(kPods, "", [&](const Value& pod) {
    if (pod["status"]["phase"] == "Running" && !IsDeleting(pod) &&
        pod["spec"]["restartPolicy"] == "Always" &&
        !ControllerOf(pod).is_null()) {
      pods.push_back(pod);
    }
  });
  return pods;
}

std::vector<std::string> NodesOf(const std::vector<Value>& pods) {
  std::set<std::string> nodes;
  for (const Value& pod : pods)
    nodes.insert(pod["spec"]["nodeName"].copy_string());
  return {nodes.begin(), nodes.end()};
}

ObjectKey KeyOfPod(const Value& pod) {
  return {kPods, std::string(NamespaceOf(pod)), std::string(NameOf(pod))};
}

void Delete(World& world, const Value& pod, const Value& options) {
  const ObjectKey key = KeyOfPod(pod);
  world.Handle({.verb = Verb::kDelete,
                .version = "v1",
                .resource = kPods,
                .ns = key.ns,
                .name = key.name,
                .body = options,
                .caller = {.actor = kNodeActor, .origin = {Role::kBuiltIn}}});
}

}  // namespace

void ListClusterFaults(const World& world, const Action& last,
                       std::vector<Choice>& faults) {
  if (world.scenario().workloads.is_null()) return;
  const std::vector<Value> pods = RunningPods(world);
  const auto offer = [&](ChoiceKind kind, size_t count) {
    for (size_t index = 0; index < count; ++index) {
      faults.push_back({.kind = kind, .at = last.id, .amount = index});
    }
  };
  offer(ChoiceKind::kEvict, pods.size());
  offer(ChoiceKind::kLoseNode, NodesOf(pods).size());
}

void StrikeCluster(World& world, const Choice& fault) {
  const std::vector<Value> pods = RunningPods(world);
  const Caller cause = {.actor = kNodeActor};
  if (fault.kind == ChoiceKind::kEvict) {
    const Value& pod = pods.at(fault.amount);
    world.RecordFault(fault, absl::StrCat("evicts the Pod ", NameOf(pod)),
                      cause, KeyOfPod(pod));
    return Delete(world, pod, nullptr);
  }
  const std::string node = NodesOf(pods).at(fault.amount);
  world.RecordFault(
      fault,
      absl::StrCat("loses the Node ", node,
                   " for a while, and its Pods with no grace period"),
      cause, {"nodes", "", node});
  for (const Value& pod : pods) {
    if (pod["spec"]["nodeName"] == node)
      Delete(world, pod, Value().With("gracePeriodSeconds", 0));
  }
}

}  // namespace reckon::sim
