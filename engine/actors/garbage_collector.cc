#include "engine/actors/garbage_collector.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/owners.h"
#include "model/object.h"

namespace reckon {
namespace {

std::string IndexPrefix(absl::string_view owner_uid) {
  return absl::StrCat(owner_uid, "\n");
}

bool AnyDependent(const ObjectKey&) { return true; }

bool AwaitsDependents(const Value& object) {
  return IsDeleting(object) && HasFinalizer(object, kForegroundFinalizer);
}

Value WithOwners(const Value& object, std::vector<Value> references) {
  return WithMetadata(
      object, "ownerReferences",
      references.empty() ? Value() : Value::Array(std::move(references)));
}

Value WithoutOwner(const Value& object, absl::string_view uid) {
  std::vector<Value> kept;
  for (const Value& reference : OwnerReferencesOf(object).items()) {
    if (reference["uid"].as_string() != uid) kept.push_back(reference);
  }
  return WithOwners(object, std::move(kept));
}

Value WithoutBlocking(const Value& object) {
  std::vector<Value> references;
  for (const Value& reference : OwnerReferencesOf(object).items()) {
    references.push_back(reference["blockOwnerDeletion"].as_bool()
                             ? reference.With("blockOwnerDeletion", false)
                             : reference);
  }
  return WithOwners(object, std::move(references));
}

}  // namespace

void GarbageCollector::Observe(const Change& change, const Catalog& catalog,
                               Wake wake) {
  const bool deleted = change.type == Change::Type::kDeleted;
  const Value& before = OwnerReferencesOf(change.previous);
  const Value now = deleted ? Value() : change.object;
  const bool other_owners = !before.SameAs(OwnerReferencesOf(now));
  if (other_owners ||
      (!before.empty() && IsDeleting(change.previous) != IsDeleting(now)))
    Reindex(change.key, change.previous, now);
  if (other_owners) {
    wake(change.key);
    for (const Value& reference : before.items()) {
      if (const auto owner = OwnerKey(reference, change.key, catalog))
        wake(*owner);
    }
  }
  const auto wake_dependent =
      [&](absl::string_view, const ObjectKey& dependent) { wake(dependent); };
  // References to a kind that was unknown may resolve now.
  if (change.key.resource == kDefinitions)
    dependents_.ForEachWithPrefix("", wake_dependent);
  if (!deleted && !IsDeleting(change.object)) return;
  wake(change.key);
  if (deleted ||
      (AwaitsDependents(now) && !AwaitsDependents(change.previous))) {
    dependents_.ForEachWithPrefix(IndexPrefix(UidOf(change.object)),
                                  wake_dependent);
  }
  if (deleted && HasDependents(UidOf(change.object)))
    deleted_owners_.Set(UidOf(change.object), {});
}

std::string GarbageCollector::IndexKey(const Value& reference,
                                       const Value& dependent,
                                       const ObjectKey& key) {
  const bool deleting = IsDeleting(dependent);
  const Tie tie = reference["blockOwnerDeletion"].as_bool()
                      ? (deleting ? Tie::kBlockingAndDeleting : Tie::kBlocking)
                      : (deleting ? Tie::kLooseAndDeleting : Tie::kLoose);
  return IndexPrefix(reference["uid"].as_string()) + static_cast<char>(tie) +
         key.ToString();
}

void GarbageCollector::Reindex(const ObjectKey& key, const Value& before,
                               const Value& after) {
  for (const Value& reference : OwnerReferencesOf(before).items())
    dependents_.Erase(IndexKey(reference, before, key));
  for (const Value& reference : OwnerReferencesOf(after).items())
    dependents_.Set(IndexKey(reference, after, key), key);
  for (const Value& reference : OwnerReferencesOf(before).items()) {
    const absl::string_view uid = reference["uid"].as_string();
    if (!HasDependents(uid)) deleted_owners_.Erase(uid);
  }
}

bool GarbageCollector::HasDependents(absl::string_view uid) const {
  const std::string prefix = IndexPrefix(uid);
  bool found = false;
  dependents_.ForEachFrom(prefix,
                          [&](absl::string_view index_key, const ObjectKey&) {
                            found = absl::StartsWith(index_key, prefix);
                            return false;
                          });
  return found;
}

const ObjectKey* GarbageCollector::FindDependent(
    const Value& owner, absl::Span<const Tie> ties,
    absl::FunctionRef<bool(const ObjectKey&)> wanted) const {
  const ObjectKey* found = nullptr;
  for (const Tie tie : ties) {
    const std::string prefix =
        IndexPrefix(UidOf(owner)) + static_cast<char>(tie);
    dependents_.ForEachFrom(
        prefix, [&](absl::string_view index_key, const ObjectKey& key) {
          if (!absl::StartsWith(index_key, prefix)) return false;
          if (wanted(key)) found = &key;
          return found == nullptr;
        });
    if (found != nullptr) break;
  }
  return found;
}

Step GarbageCollector::Next(const ObjectKey& key,
                            const ClusterView& cluster) const {
  const Value& object = cluster.state.Get(key);
  return IsDeleting(object) ? NextForOwner(key, object, cluster)
                            : NextForDependent(key, object, cluster);
}

Step GarbageCollector::NextForOwner(const ObjectKey& key, const Value& object,
                                    const ClusterView& cluster) const {
  const auto release = [&](absl::string_view finalizer) {
    return PatchStep(cluster, key.resource, object,
                     WithoutFinalizer(object, finalizer));
  };
  if (HasFinalizer(object, kOrphanFinalizer)) {
    const ObjectKey* next = FindDependent(object, kAllTies, AnyDependent);
    if (next == nullptr) return release(kOrphanFinalizer);
    const Value& dependent = cluster.state.Get(*next);
    return PatchStep(cluster, next->resource, dependent,
                     WithoutOwner(dependent, UidOf(object)));
  }
  if (!AwaitsDependents(object) ||
      FindDependent(object, {Tie::kBlocking, Tie::kBlockingAndDeleting},
                    AnyDependent) != nullptr)
    return std::nullopt;
  // Dependents that do not block are still deleted while the owner waits, which
  // matters if another finalizer then keeps it.
  Step step;
  FindDependent(object, {Tie::kLoose}, [&](const ObjectKey& dependent) {
    step = NextForDependent(dependent, cluster.state.Get(dependent), cluster);
    return step.has_value();
  });
  return step.has_value() ? step : release(kForegroundFinalizer);
}

GarbageCollector::Owner GarbageCollector::Classify(
    const Value& reference, const ObjectKey& dependent,
    const ClusterView& cluster) const {
  const absl::string_view uid = reference["uid"].as_string();
  const std::optional<ObjectKey> key =
      OwnerKey(reference, dependent, cluster.catalog);
  if (!key.has_value()) {
    const bool kind_is_gone = OwnerKind(reference, cluster.catalog) == nullptr;
    return kind_is_gone && deleted_owners_.Find(uid) != nullptr
               ? Owner::kGone
               : Owner::kUnknown;
  }
  const Value& owner = cluster.state.Get(*key);
  return UidOf(owner) != uid       ? Owner::kGone
         : AwaitsDependents(owner) ? Owner::kWaiting
                                   : Owner::kPresent;
}

Step GarbageCollector::NextForDependent(const ObjectKey& key,
                                        const Value& object,
                                        const ClusterView& cluster) const {
  std::vector<Value> present;
  bool awaited = false;
  for (const Value& reference : OwnerReferencesOf(object).items()) {
    const Owner owner = Classify(reference, key, cluster);
    if (owner == Owner::kUnknown) return std::nullopt;
    if (owner == Owner::kPresent) present.push_back(reference);
    awaited |= owner == Owner::kWaiting;
  }
  if (present.size() == OwnerReferencesOf(object).items().size())
    return std::nullopt;
  if (!present.empty())
    return PatchStep(cluster, key.resource, object,
                     WithOwners(object, std::move(present)));

  if (awaited && HasDependents(UidOf(object))) {
    // A dependent that waits already may close a cycle, which must not block.
    const auto waits = [&](const ObjectKey& dependent) {
      return AwaitsDependents(cluster.state.Get(dependent));
    };
    if (FindDependent(object,
                      {Tie::kBlockingAndDeleting, Tie::kLooseAndDeleting},
                      waits) != nullptr) {
      if (Step unblock =
              PatchStep(cluster, key.resource, object, WithoutBlocking(object)))
        return unblock;
    }
    return DeleteStep(cluster, key.resource, object, Propagation::kForeground);
  }
  return DeleteStep(
      cluster, key.resource, object,
      HasFinalizer(object, kOrphanFinalizer)       ? Propagation::kOrphan
      : HasFinalizer(object, kForegroundFinalizer) ? Propagation::kForeground
                                                   : Propagation::kBackground);
}

}  // namespace reckon
