#include "engine/actors/workloads/workloads.h"

#include "engine/actors/workloads/model.h"
#include "model/object.h"

namespace reckon {
namespace {

using Actor = Workloads::Task::Actor;

constexpr int kMaxRetries = 8;

struct Model {
  Actor actor;
  absl::string_view name;
  const char* resource;
  bool is_controller;  // Whether `controllers: false` turns it off.
  Step (*next)(const ObjectKey&, Look&);
};

constexpr Model kModels[] = {
    {Actor::kDeployment, "deployment-controller", kDeployments, true,
     NextForDeployment},
    {Actor::kReplicaSet, "replicaset-controller", kReplicaSets, true,
     NextForReplicaSet},
    {Actor::kStatefulSet, "statefulset-controller", kStatefulSets, true,
     NextForStatefulSet},
    {Actor::kDaemonSet, "daemonset-controller", kDaemonSets, true,
     NextForDaemonSet},
    {Actor::kJob, "job-controller", kJobs, true, NextForJob},
    {Actor::kClaim, "volume-binder", kClaims, false, NextForClaim},
    {Actor::kVolume, "volume-binder", kVolumes, false, NextForVolume},
    {Actor::kScheduler, "kube-scheduler", kPods, false, NextForScheduler},
    {Actor::kKubelet, "kubelet", kPods, false, NextForKubelet},
};

const Model& ModelOf(Actor actor) {
  const Model& model = kModels[static_cast<int>(actor)];
  RECKON_CHECK(model.actor == actor);
  return model;
}

}  // namespace

absl::string_view Workloads::Task::actor_name() const {
  return ModelOf(actor).name;
}

Workloads::Workloads(WorkloadConfig config, const State& state)
    : config_(std::move(config)) {
  for (const char* resource :
       {kPods, kNodes, kClaims, kVolumes, kDeployments, kReplicaSets,
        kStatefulSets, kDaemonSets, kRevisions, kJobs}) {
    state.ForEach(resource, "", [&](const Value& object) {
      const ObjectKey key{resource, std::string(NamespaceOf(object)),
                          std::string(NameOf(object))};
      index_.Observe(key, nullptr, object);
      Wake(key);
    });
  }
}

void Workloads::Observe(const Change& change) {
  const ObjectKey& key = change.key;
  const bool gone = change.type == Change::Type::kDeleted;
  const Value& before = gone ? change.object : change.previous;
  index_.Observe(key, before, gone ? Value() : change.object);
  Wake(key);
  WakeRelated(key, change.object);
  if (change.type == Change::Type::kModified) WakeRelated(key, before);
  // A Deployment that recreates its Pods waits for the old ones to go.
  if (key.resource == kPods && (gone || HasEnded(change.object))) {
    const std::optional<ObjectKey> owner = ControllerKey(change.object);
    if (owner.has_value() && owner->resource == kReplicaSets)
      shrunk_replica_sets_.insert(*owner);
  }
}

void Workloads::Wake(const ObjectKey& key) {
  for (const Model& model : kModels) {
    if (key.resource == model.resource) woken_.insert({model.actor, key});
  }
}

void Workloads::Wake(const Index::Items& items) {
  for (const Index::Item& item : items) Wake(item.key);
}

void Workloads::WakeRelated(const ObjectKey& key, const Value& object) {
  if (key.resource == kPods || key.resource == kReplicaSets ||
      key.resource == kRevisions) {
    if (const std::optional<ObjectKey> owner = ControllerKey(object))
      Wake(*owner);
    if (ControllerOf(object).is_null()) Wake(index_.AdoptersOf(object));
  } else if (key.resource == kNodes) {
    nodes_changed_ = true;
  } else if (key.resource == kClaims) {
    Wake(index_.StatefulSetsOf(key));
    Wake(index_.UnscheduledPodsMounting(key));
    Wake(index_.VolumesReservedFor(key));
  } else if (key.resource == kVolumes) {
    Wake(index_.ClaimsNaming(key.name));
    const Value& claim = object["spec"]["claimRef"];
    storage_changed_ |= claim.is_null();
    if (!claim.is_null())
      Wake(ObjectKey{kClaims, claim["namespace"].copy_string(),
                     claim["name"].copy_string()});
  } else if (key.resource == "storageclasses.storage.k8s.io") {
    storage_changed_ = true;
  }
}

void Workloads::WakeDeferred(const State& state) {
  if (std::exchange(nodes_changed_, false)) {
    Wake(index_.UnscheduledPods());
    state.ForEach(kDaemonSets, "", [&](const Value& set) {
      Wake(ObjectKey{kDaemonSets, std::string(NamespaceOf(set)),
                     std::string(NameOf(set))});
    });
  }
  if (std::exchange(storage_changed_, false)) Wake(index_.ClaimsNaming(""));
  for (const ObjectKey& set : std::exchange(shrunk_replica_sets_, {})) {
    if (const std::optional<ObjectKey> owner = ControllerKey(state.Get(set)))
      Wake(*owner);
  }
}

void Workloads::SetTimer(const Task& task, std::optional<absl::Time> time) {
  if (const auto old = timers_.extract(task))
    timers_in_order_.erase({old.mapped(), task});
  if (!time.has_value()) return;
  timers_[task] = *time;
  timers_in_order_.emplace(*time, task);
}

std::vector<Workloads::Task> Workloads::Tasks(const Engine& engine,
                                              absl::Time now) {
  WakeDeferred(engine.state());
  for (const auto& [time, task] : timers_in_order_) {
    if (time > now) break;
    woken_.insert(task);
  }
  const std::shared_ptr<const Catalog> catalog = engine.catalog();
  for (const Task& task : std::exchange(woken_, {})) {
    if (!config_.controllers && ModelOf(task.actor).is_controller) continue;
    SetTimer(task, std::nullopt);
    Look look{{engine.state(), *catalog, now}, config_, index_};
    if (ModelOf(task.actor).next(task.key, look).has_value()) {
      ready_.insert(task);
      continue;
    }
    ready_.erase(task);
    refusals_.erase(task);
    if (look.wake != absl::InfiniteFuture()) SetTimer(task, look.wake);
  }
  return {ready_.begin(), ready_.end()};
}

absl::Status Workloads::Run(const Task& task, Engine& engine, absl::Time now,
                            WebhookCaller* webhooks) {
  ready_.erase(task);
  Look look{{engine.state(), *engine.catalog(), now}, config_, index_};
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
    SetTimer(task, now + absl::Seconds(1 << earlier));
  }
  return status;
}

std::optional<absl::Time> Workloads::NextWake() const {
  if (timers_in_order_.empty()) return std::nullopt;
  return timers_in_order_.begin()->first;
}

}  // namespace reckon
