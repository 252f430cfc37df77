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
  std::map<std::string, int> resources;
  std::map<std::string, int> finalizers;
};

std::string Counted(const std::map<std::string, int>& counts,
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

// Deletes the kind's next object in the namespace, or else counts what is left.
Step Empty(const Kind& kind, absl::string_view ns, const ClusterView& cluster,
           Remainder& remainder) {
  if (Step step = DeleteNextStep(cluster, kind.storage, ns)) return step;
  cluster.state.ForEach(kind.storage, ns, [&](const Value& object) {
    ++remainder.resources[absl::StrCat(kind.plural, ".", kind.group)];
    for (const Value& finalizer : FinalizersOf(object).items())
      ++remainder.finalizers[finalizer.copy_string()];
  });
  return std::nullopt;
}

bool IsClaimInUse(const ObjectKey& claim, const State& state) {
  bool used = false;
  state.ForEach("pods", claim.ns,
                [&](const Value& pod) { used |= HoldsClaim(pod, claim.name); });
  return used;
}

}  // namespace

Step NextNamespaceCleanup(const ObjectKey& key, const ClusterView& cluster) {
  const Value& ns = cluster.state.Get(key);
  const Value& finalizers = ns["spec"]["finalizers"];
  if (!IsDeleting(ns) || !finalizers.Contains("kubernetes"))
    return std::nullopt;

  // Pods go first, so that none outlives the policies that confine it.
  Remainder remainder;
  if (Step step = Empty(*cluster.catalog.FindStorage("pods"), key.name, cluster,
                        remainder))
    return step;
  const bool awaits_pods = !remainder.resources.empty();
  if (!awaits_pods) {
    for (const std::shared_ptr<const Kind>& kind : cluster.catalog.kinds()) {
      // One version of each group's resource, so that an Event counts twice.
      const Kind* first = cluster.catalog.FindStorage(kind->storage);
      if (!kind->namespaced ||
          (first != kind.get() && first->group == kind->group))
        continue;
      if (Step step = Empty(*kind, key.name, cluster, remainder)) return step;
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

Step NextDefinitionCleanup(const ObjectKey& key, const ClusterView& cluster) {
  const Value& definition = cluster.state.Get(key);
  if (!IsDeleting(definition)) return std::nullopt;
  // Its objects are stored under its name, unless a built-in kind has that.
  const Kind* kind = cluster.catalog.FindStorage(key.name);
  if ((kind == nullptr || kind->is_custom()) &&
      !cluster.state.collection(key.name).empty()) {
    return DeleteNextStep(cluster, key.name, "");
  }
  return PatchStep(cluster, key.resource, definition,
                   WithoutFinalizer(definition, kDefinitionFinalizer));
}

Step NextVolumeProtection(const ObjectKey& key, const ClusterView& cluster) {
  const Value& object = cluster.state.Get(key);
  if (object.is_null()) return std::nullopt;
  const bool is_claim = key.resource == "persistentvolumeclaims";
  const absl::string_view finalizer =
      is_claim ? kClaimFinalizer : kVolumeFinalizer;
  if (!IsDeleting(object)) {
    return PatchStep(cluster, key.resource, object,
                     WithFinalizer(object, finalizer));
  }
  if (is_claim ? IsClaimInUse(key, cluster.state)
               : object["status"]["phase"] == "Bound")
    return std::nullopt;
  return PatchStep(cluster, key.resource, object,
                   WithoutFinalizer(object, finalizer));
}

bool HoldsClaim(const Value& pod, const std::string& claim) {
  const std::vector<std::string> claims = ClaimsOf(pod);
  return !pod["spec"]["nodeName"].empty() &&
         std::find(claims.begin(), claims.end(), claim) != claims.end();
}

std::vector<std::string> ClaimsOf(const Value& pod) {
  std::vector<std::string> claims;
  for (const Value& volume : pod["spec"]["volumes"].items()) {
    if (volume.Has("persistentVolumeClaim"))
      claims.push_back(
          volume["persistentVolumeClaim"]["claimName"].copy_string());
    if (volume.Has("ephemeral"))
      claims.push_back(
          absl::StrCat(NameOf(pod), "-", volume["name"].as_string()));
  }
  return claims;
}

}  // namespace reckon
