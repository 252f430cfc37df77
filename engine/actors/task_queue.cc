#include "engine/actors/task_queue.h"

#include "engine/actors/cleanup.h"
#include "engine/crd/definitions.h"
#include "model/object.h"

namespace reckon {
namespace {

using Actor = Chore::Actor;

Step NextDefinitionStatus(const ObjectKey& key, const ClusterView& cluster) {
  const Value& definition = cluster.state.Get(key);
  if (definition.is_null()) return std::nullopt;
  const Value next = WithNextStatus(definition, cluster.state, cluster.now);
  if (next == definition) return std::nullopt;
  return UpdateStep(cluster, key.resource, next, "status");
}

}  // namespace

void ChoreQueue::Observe(const Change& change, const ClusterView& cluster) {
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
  if (collect_) WakeDeletionActors(change, cluster);
}

void ChoreQueue::WakeDefinitionStatus(const Change& change) {
  const Chore own{Actor::kDefinitionStatus, change.key};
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

void ChoreQueue::WakeDeletionActors(const Change& change,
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

const std::set<Chore>& ChoreQueue::Pending(const ClusterView& cluster) {
  for (const Chore& chore : woken_) {
    stalled_.erase(chore);
    if (Next(chore, cluster).has_value()) {
      pending_.insert(chore);
    } else {
      pending_.erase(chore);
    }
  }
  woken_.clear();
  return pending_;
}

Step ChoreQueue::Next(const Chore& chore, const ClusterView& cluster) const {
  Step step;
  switch (chore.actor) {
    case Actor::kDefinitionStatus:
      step = NextDefinitionStatus(chore.key, cluster);
      break;
    case Actor::kDefinitionCleanup:
      step = NextDefinitionCleanup(chore.key, cluster, deletions_);
      break;
    case Actor::kGarbageCollector:
      step = collector_.Next(chore.key, cluster);
      break;
    case Actor::kNamespaceCleanup:
      step = NextNamespaceCleanup(chore.key, cluster, deletions_);
      break;
    case Actor::kVolumeProtection:
      step = NextVolumeProtection(chore.key, cluster, deletions_);
      break;
  }
  if (!step.has_value()) return step;
  step->caller.actor = std::string(chore.actor_name());
  // The program that does this work in a real cluster.
  step->options.field_manager = chore.key.resource == kDefinitions &&
                                        chore.actor != Actor::kGarbageCollector
                                    ? "kube-apiserver"
                                    : "kube-controller-manager";
  return step;
}

void ChoreQueue::Finished(const Chore& chore, bool progressed) {
  pending_.erase(chore);
  (progressed ? woken_ : stalled_).insert(chore);
}

bool ChoreQueue::RetryStalled() {
  const bool any = !stalled_.empty();
  woken_.merge(stalled_);
  stalled_.clear();
  return any;
}

}  // namespace reckon
