#include "engine/actors/cleanup.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/object.h"

namespace reckon {
namespace {

// What a terminating namespace still holds: counts by resource and finalizer.
struct Remainder {
  std::map<std::string, int64_t> resources;
  std::map<std::string, int64_t> finalizers;
};

std::string Counted(const std::map<std::string, int64_t>& counts,
                    absl::string_view link) {
  return absl::StrJoin(counts, ", ", [&](std::string* out, const auto& entry) {
    absl::StrAppend(out, entry.first, link, entry.second,
                    " resource instances");
  });
}

Value WithProgress(Value ns, const Remainder& remainder, absl::Time now) {
  const auto set = [&](absl::string_view type, bool holds,
                       absl::string_view reason, absl::string_view message) {
    ns = WithCondition(ns, type, holds, reason, message, now);
  };
  set("NamespaceDeletionDiscoveryFailure", false, "ResourcesDiscovered",
      "All resources successfully discovered");
  set("NamespaceDeletionGroupVersionParsingFailure", false,
      "ParsedGroupVersions", "All legacy kube types successfully parsed");
  set("NamespaceDeletionContentFailure", false, "ContentDeleted",
      "All content successfully deleted, may be waiting on finalization");
  if (remainder.resources.empty()) {
    set("NamespaceContentRemaining", false, "ContentRemoved",
        "All content successfully removed");
  } else {
    set("NamespaceContentRemaining", true, "SomeResourcesRemain",
        "Some resources are remaining: " +
            Counted(remainder.resources, " has "));
  }
  if (remainder.finalizers.empty()) {
    set("NamespaceFinalizersRemaining", false, "ContentHasNoFinalizers",
        "All content-preserving finalizers finished");
  } else {
    set("NamespaceFinalizersRemaining", true, "SomeFinalizersRemain",
        "Some content in the namespace has finalizers remaining: " +
            Counted(remainder.finalizers, " in "));
  }
  return ns;
}

Step DeleteNext(const DeletionIndex::Contents& contents,
                absl::string_view storage, const ClusterView& cluster) {
  Step step;
  contents.undeleted.ForEachFrom(
      "", [&](absl::string_view, const Value& object) {
        step = DeleteStep(cluster, storage, object, Propagation::kBackground);
        return false;
      });
  return step;
}

// Deletes the kind's next object in the namespace, or else counts what is left.
Step Empty(const Kind& kind, absl::string_view ns, const ClusterView& cluster,
           const DeletionIndex& index, Remainder& remainder) {
  const DeletionIndex::Contents& contents = index.ContentsOf(ns, kind.storage);
  if (contents.all.empty()) return std::nullopt;
  if (Step step = DeleteNext(contents, kind.storage, cluster)) return step;
  remainder.resources[absl::StrCat(kind.plural, ".", kind.group)] +=
      std::ssize(contents.all);
  for (const auto& [finalizer, count] : contents.finalizers)
    remainder.finalizers[finalizer] += count;
  return std::nullopt;
}

}  // namespace

Step NextNamespaceCleanup(const ObjectKey& key, const ClusterView& cluster,
                          const DeletionIndex& index) {
  const Value& ns = cluster.state.Get(key);
  const Value& finalizers = ns["spec"]["finalizers"];
  if (!IsDeleting(ns) || !finalizers.Contains("kubernetes"))
    return std::nullopt;

  // Pods go first, so that none outlives the policies that confine it.
  Remainder remainder;
  if (Step step = Empty(*cluster.catalog.FindStorage("pods"), key.name, cluster,
                        index, remainder))
    return step;
  const bool awaits_pods = !remainder.resources.empty();
  if (!awaits_pods) {
    for (const std::shared_ptr<const Kind>& kind : cluster.catalog.kinds()) {
      // One version of each group's resource, so that an Event counts twice.
      const Kind* first = cluster.catalog.FindStorage(kind->storage);
      if (!kind->namespaced ||
          (first != kind.get() && first->group == kind->group))
        continue;
      if (Step step = Empty(*kind, key.name, cluster, index, remainder))
        return step;
    }
  }
  // The real controller counts nothing until the Pods are gone.
  const Value reported =
      WithProgress(ns, awaits_pods ? Remainder() : remainder, cluster.now);
  if (Step report = PatchStep(cluster, key.resource, ns, reported, "status"))
    return report;
  if (!remainder.resources.empty()) return std::nullopt;

  std::vector<Value> others(finalizers.items().begin(),
                            finalizers.items().end());
  std::erase(others, "kubernetes");
  return UpdateStep(
      cluster, key.resource,
      ns.WithPath({"spec", "finalizers"}, Value::Array(std::move(others))),
      "finalize");
}

Step NextDefinitionCleanup(const ObjectKey& key, const ClusterView& cluster,
                           const DeletionIndex& index) {
  const Value& definition = cluster.state.Get(key);
  if (!IsDeleting(definition)) return std::nullopt;
  // Its objects are stored under its name, unless a built-in kind has that.
  const Kind* kind = cluster.catalog.FindStorage(key.name);
  if ((kind == nullptr || kind->is_custom()) &&
      !cluster.state.collection(key.name).empty()) {
    return DeleteNext(index.ContentsOf("", key.name), key.name, cluster);
  }
  return PatchStep(cluster, key.resource, definition,
                   WithoutFinalizer(definition, kDefinitionFinalizer));
}

Step NextVolumeProtection(const ObjectKey& key, const ClusterView& cluster,
                          const DeletionIndex& index) {
  const Value& object = cluster.state.Get(key);
  if (object.is_null()) return std::nullopt;
  const bool is_claim = key.resource == "persistentvolumeclaims";
  const absl::string_view finalizer =
      is_claim ? kClaimFinalizer : kVolumeFinalizer;
  if (!IsDeleting(object)) {
    return PatchStep(cluster, key.resource, object,
                     WithFinalizer(object, finalizer));
  }
  if (is_claim ? index.IsClaimInUse(key) : object["status"]["phase"] == "Bound")
    return std::nullopt;
  return PatchStep(cluster, key.resource, object,
                   WithoutFinalizer(object, finalizer));
}

}  // namespace reckon
