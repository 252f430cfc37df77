#include "engine/actors/task_queue.h"

#include "engine/actors/cleanup.h"
#include "engine/actors/role_aggregation.h"
#include "engine/crd/definitions.h"
#include "model/object.h"

namespace reckon {
namespace {

using Actor = BuiltInTask::Actor;

Step NextDefinitionStatus(const ObjectKey& key, const ClusterView& cluster) {
  const Value& definition = cluster.state.Get(key);
  if (definition.is_null()) return std::nullopt;
  const Value next = WithNextStatus(definition, cluster.state, cluster.now);
  if (next == definition) return std::nullopt;
  return UpdateStep(cluster, key.resource, next, "status");
}

}  // namespace

void TaskQueue::Observe(const Change& change, const ClusterView& cluster) {
  const ObjectKey& key = change.key;
  deletions_.Observe(change, cluster);
  if (key.resource == kDefinitions) {
    woken_.insert({Actor::kDefinitionCleanup, key});
    WakeDefinitionStatus(change);
  } else if (change.type != Change::Type::kModified) {
    const ObjectKey definition{kDefinitions, "", key.resource};
    if (IsDeleting(cluster.state.Get(definition)))
      woken_.insert({Actor::kDefinitionCleanup, definition});
  }
  if (!collect_) return;
  WakeDeletionActors(change, cluster);
  if (key.resource != kClusterRoles) return;
  for (ObjectKey& role : RolesToAggregate(change, cluster.state))
    woken_.insert({Actor::kRoleAggregation, std::move(role)});
}

void TaskQueue::WakeDefinitionStatus(const Change& change) {
  const BuiltInTask own{Actor::kDefinitionStatus, change.key};
  woken_.insert(own);
  if (change.type != Change::Type::kDeleted &&
      ConditionOf(change.object, "NamesAccepted")["status"] == "False") {
    name_conflicts_.insert(own);
  } else {
    name_conflicts_.erase(own);
  }
  // Names that one CRD gives up may be another's to take.
  woken_.insert(name_conflicts_.begin(), name_conflicts_.end());
}

void TaskQueue::WakeDeletionActors(const Change& change,
                                   const ClusterView& cluster) {
  const ObjectKey& key = change.key;
  collector_.Observe(change, cluster.catalog, [&](const ObjectKey& woken) {
    woken_.insert({Actor::kGarbageCollector, woken});
  });
  const bool modified = change.type == Change::Type::kModified;
  // Admission protects a new one, and a seeded one stays as it was given.
  if ((key.resource == "persistentvolumeclaims" ||
       key.resource == "persistentvolumes") &&
      (IsDeleting(change.object) ||
       (modified &&
        FinalizersOf(change.object) != FinalizersOf(change.previous)))) {
    woken_.insert({Actor::kVolumeProtection, key});
  }
  if (modified && !IsDeleting(change.object)) return;

  const ObjectKey ns{"namespaces", "",
                     key.resource == "namespaces" ? key.name : key.ns};
  if (IsDeleting(cluster.state.Get(ns)))
    woken_.insert({Actor::kNamespaceCleanup, ns});
  if (key.resource == "pods" && change.type == Change::Type::kDeleted) {
    for (std::string& claim : ClaimsOf(change.object)) {
      woken_.insert({Actor::kVolumeProtection,
                     {"persistentvolumeclaims", key.ns, std::move(claim)}});
    }
  }
}

const std::set<BuiltInTask>& TaskQueue::Pending(const ClusterView& cluster) {
  for (const BuiltInTask& task : woken_) {
    stalled_.erase(task);
    if (Next(task, cluster).has_value()) {
      pending_.insert(task);
    } else {
      pending_.erase(task);
    }
  }
  woken_.clear();
  return pending_;
}

Step TaskQueue::Next(const BuiltInTask& task,
                     const ClusterView& cluster) const {
  Step step;
  switch (task.actor) {
    case Actor::kDefinitionStatus:
      step = NextDefinitionStatus(task.key, cluster);
      break;
    case Actor::kDefinitionCleanup:
      step = NextDefinitionCleanup(task.key, cluster, deletions_);
      break;
    case Actor::kGarbageCollector:
      step = collector_.Next(task.key, cluster);
      break;
    case Actor::kNamespaceCleanup:
      step = NextNamespaceCleanup(task.key, cluster, deletions_);
      break;
    case Actor::kVolumeProtection:
      step = NextVolumeProtection(task.key, cluster, deletions_);
      break;
    case Actor::kRoleAggregation:
      step = NextRoleAggregation(task.key, cluster);
      break;
  }
  if (!step.has_value()) return step;
  step->caller.actor = std::string(task.actor_name());
  if (!step->options.field_manager.empty()) return step;
  // The program that does this work in a real cluster.
  step->options.field_manager = task.key.resource == kDefinitions &&
                                        task.actor != Actor::kGarbageCollector
                                    ? "kube-apiserver"
                                    : "kube-controller-manager";
  return step;
}

void TaskQueue::Finished(const BuiltInTask& task, bool progressed) {
  pending_.erase(task);
  (progressed ? woken_ : stalled_).insert(task);
}

bool TaskQueue::RetryStalled() {
  const bool any = !stalled_.empty();
  woken_.merge(stalled_);
  stalled_.clear();
  return any;
}

}  // namespace reckon
