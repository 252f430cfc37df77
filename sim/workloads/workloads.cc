#include "sim/workloads/workloads.h"

#include <algorithm>

#include "model/object.h"
#include "sim/workloads/model.h"

namespace reckon {
namespace {

using Actor = Workloads::Task::Actor;

constexpr int kMaxRetries = 8;

struct Model {
  Actor actor;
  absl::string_view name;
  const char* resource;
  absl::string_view kind;  // As owner references name it.
  Step (*next)(const ObjectKey&, Look&);
};

// In the order of Actor.
constexpr Model kModels[] = {
    {Actor::kDeployment, "deployment-controller", kDeployments, "Deployment",
     NextForDeployment},
    {Actor::kReplicaSet, "replicaset-controller", kReplicaSets, "ReplicaSet",
     NextForReplicaSet},
    {Actor::kStatefulSet, "statefulset-controller", kStatefulSets,
     "StatefulSet", NextForStatefulSet},
    {Actor::kDaemonSet, "daemonset-controller", kDaemonSets, "DaemonSet",
     NextForDaemonSet},
    {Actor::kJob, "job-controller", kJobs, "Job", NextForJob},
    {Actor::kClaim, "volume-binder", kClaims, "", NextForClaim},
    {Actor::kVolume, "volume-binder", kVolumes, "", NextForVolume},
    {Actor::kScheduler, "kube-scheduler", kPods, "", NextForScheduler},
    {Actor::kKubelet, "kubelet", kPods, "", NextForKubelet},
};

const Model& ModelOf(Actor actor) { return kModels[static_cast<int>(actor)]; }

}  // namespace

absl::string_view Workloads::Task::actor_name() const {
  return ModelOf(actor).name;
}

Workloads::Workloads(WorkloadConfig config, const State& state)
    : config_(std::move(config)) {
  for (const Model& model : kModels) woken_groups_.insert({model.actor});
  WakeGroups(state);
}

void Workloads::Observe(const Change& change) {
  WakeFor(change.key, change.object);
  if (!change.previous.is_null() &&
      !OwnerReferencesOf(change.previous)
           .SameAs(OwnerReferencesOf(change.object))) {
    WakeOwners(change.key, change.previous);
  }
  // A Deployment that recreates its Pods waits for the old ones to go.
  if (change.key.resource == kPods &&
      (change.type == Change::Type::kDeleted || HasEnded(change.object))) {
    woken_groups_.insert({Actor::kDeployment, {.ns = change.key.ns}});
  }
}

void Workloads::WakeFor(const ObjectKey& key, const Value& object) {
  for (const Model& model : kModels) {
    if (key.resource == model.resource) woken_.insert({model.actor, key});
  }
  const auto wake_all = [&](std::initializer_list<Actor> actors,
                            const std::string& ns) {
    for (const Actor actor : actors) woken_groups_.insert({actor, {.ns = ns}});
  };
  if (key.resource == kPods || key.resource == kReplicaSets ||
      key.resource == kRevisions) {
    WakeOwners(key, object);
  } else if (key.resource == kNodes) {
    wake_all({Actor::kDaemonSet, Actor::kScheduler}, "");
  } else if (key.resource == kClaims) {
    wake_all({Actor::kStatefulSet, Actor::kScheduler}, key.ns);
    wake_all({Actor::kVolume}, "");
  } else if (key.resource == kVolumes ||
             key.resource == "storageclasses.storage.k8s.io") {
    wake_all({Actor::kClaim}, "");
  }
}

// Its controller, or else all that might adopt it.
void Workloads::WakeOwners(const ObjectKey& key, const Value& object) {
  const Value& controller = ControllerOf(object);
  for (const Model& model : kModels) {
    if (model.kind.empty()) continue;
    if (controller.is_null()) {
      woken_groups_.insert({model.actor, {.ns = key.ns}});
    } else if (controller["kind"].as_string() == model.kind) {
      woken_.insert(
          {model.actor,
           {model.resource, key.ns, controller["name"].copy_string()}});
    }
  }
}

void Workloads::WakeGroups(const State& state) {
  for (const Task& group : std::exchange(woken_groups_, {})) {
    const char* resource = ModelOf(group.actor).resource;
    state.ForEach(resource, group.key.ns, [&](const Value& object) {
      woken_.insert({group.actor,
                     {resource, std::string(NamespaceOf(object)),
                      std::string(NameOf(object))}});
    });
  }
}

std::vector<Workloads::Task> Workloads::Tasks(const Engine& engine,
                                              absl::Time now) {
  WakeGroups(engine.state());
  for (const auto& [task, time] : timers_) {
    if (time <= now) woken_.insert(task);
  }
  const std::shared_ptr<const Catalog> catalog = engine.catalog();
  for (const Task& task : std::exchange(woken_, {})) {
    if (!config_.controllers && !ModelOf(task.actor).kind.empty()) continue;
    timers_.erase(task);
    Look look{{engine.state(), *catalog, now}, config_};
    if (ModelOf(task.actor).next(task.key, look).has_value()) {
      ready_.insert(task);
      continue;
    }
    ready_.erase(task);
    refusals_.erase(task);
    if (look.wake != absl::InfiniteFuture()) timers_[task] = look.wake;
  }
  return {ready_.begin(), ready_.end()};
}

absl::Status Workloads::Run(const Task& task, Engine& engine, absl::Time now,
                            WebhookCaller* webhooks) {
  ready_.erase(task);
  Look look{{engine.state(), *engine.catalog(), now}, config_};
  Step step = ModelOf(task.actor).next(task.key, look);
  const uint64_t before = engine.state().resource_version();
  absl::Status status;
  if (step.has_value()) {
    step->caller.actor = std::string(task.actor_name());
    status = engine.Handle(*step, webhooks).status();
  }
  if (!step.has_value() || engine.state().resource_version() != before) {
    refusals_.erase(task);
    woken_.insert(task);
  } else if (const int earlier = refusals_[task]++; earlier < kMaxRetries) {
    timers_[task] = now + absl::Seconds(1 << earlier);
  }
  return status;
}

std::optional<absl::Time> Workloads::NextWake() const {
  const auto first = std::min_element(
      timers_.begin(), timers_.end(),
      [](const auto& a, const auto& b) { return a.second < b.second; });
  return first == timers_.end() ? std::nullopt : std::optional(first->second);
}

}  // namespace reckon
