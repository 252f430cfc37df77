#include "engine/actors/deletion_index.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/catalog.h"
#include "model/object.h"

namespace reckon {
namespace {

std::string HolderPrefix(absl::string_view ns, absl::string_view claim) {
  return absl::StrCat(ns, "\n", claim, "\n");
}

// Only a Pod that has reached a node can be using a volume.
std::vector<std::string> HeldClaims(const Value& pod) {
  return pod["spec"]["nodeName"].empty() ? std::vector<std::string>()
                                         : ClaimsOf(pod);
}

ObjectKey KeyOf(absl::string_view resource, const Value& object) {
  return {std::string(resource), std::string(NamespaceOf(object)),
          std::string(NameOf(object))};
}

}  // namespace

void DeletionIndex::Observe(const Change& change, const ClusterView& cluster) {
  const State& state = cluster.state;
  const ObjectKey& key = change.key;
  if (key.resource == "pods") ObservePod(change);
  if (key.resource == "namespaces") ObserveNamespace(key, cluster);
  if (key.resource == kDefinitions) ObserveDefinition(key, state);
  if (terminating_.empty()) return;
  if (terminating_.Find(ObjectKey{"namespaces", "", key.ns}.ToString()))
    Recount(key.ns, key, state.Get(key));
  if (terminating_.Find(ObjectKey{kDefinitions, "", key.resource}.ToString()))
    Recount("", key, state.Get(key));
}

void DeletionIndex::ObserveNamespace(const ObjectKey& key,
                                     const ClusterView& cluster) {
  const State& state = cluster.state;
  const std::string name = key.ToString();
  const bool known = terminating_.Find(name) != nullptr;
  if (known == IsDeleting(state.Get(key))) return;
  if (known) {
    terminating_.Erase(name);
    const PersistentMap<Contents> before = contents_;
    before.ForEachWithPrefix(key.name + "\n",
                             [&](absl::string_view entry, const Contents&) {
                               contents_.Erase(entry);
                             });
    return;
  }
  terminating_.Set(name, {});
  const auto count = [&](absl::string_view resource) {
    state.ForEach(resource, key.name, [&](const Value& object) {
      Recount(key.name, KeyOf(resource, object), object);
    });
  };
  for (const std::shared_ptr<const Kind>& kind : cluster.catalog.kinds()) {
    if (!kind->is_custom()) count(kind->storage);
  }
  // A CRD that serves no version now may serve one later.
  state.ForEach(kDefinitions, "",
                [&](const Value& definition) { count(NameOf(definition)); });
}

void DeletionIndex::ObserveDefinition(const ObjectKey& key,
                                      const State& state) {
  const std::string name = key.ToString();
  const bool known = terminating_.Find(name) != nullptr;
  if (known == IsDeleting(state.Get(key))) return;
  if (known) {
    terminating_.Erase(name);
    contents_.Erase("\n" + key.name);
    return;
  }
  terminating_.Set(name, {});
  state.ForEach(key.name, "", [&](const Value& object) {
    Recount("", KeyOf(key.name, object), object);
  });
}

void DeletionIndex::Recount(absl::string_view scope, const ObjectKey& key,
                            const Value& object) {
  Contents contents = ContentsOf(scope, key.resource);
  const std::string place = State::PlaceOf(key.ns, key.name);
  if (const Value* old = contents.all.Find(place)) {
    for (const Value& finalizer : FinalizersOf(*old).items()) {
      if (--contents.finalizers[finalizer.copy_string()] == 0)
        contents.finalizers.erase(finalizer.copy_string());
    }
  }
  for (const Value& finalizer : FinalizersOf(object).items())
    ++contents.finalizers[finalizer.copy_string()];
  contents.all.Erase(place);
  contents.undeleted.Erase(place);
  if (!object.is_null()) {
    contents.all.Set(place, object);
    if (!IsDeleting(object)) contents.undeleted.Set(place, object);
  }
  contents_.Set(absl::StrCat(scope, "\n", key.resource), std::move(contents));
}

const DeletionIndex::Contents& DeletionIndex::ContentsOf(
    absl::string_view ns, absl::string_view resource) const {
  static const Contents* const none = new Contents;
  const Contents* found = contents_.Find(absl::StrCat(ns, "\n", resource));
  return found != nullptr ? *found : *none;
}

void DeletionIndex::ObservePod(const Change& change) {
  const ObjectKey& pod = change.key;
  const std::vector<std::string> before = HeldClaims(change.previous);
  const std::vector<std::string> after = HeldClaims(
      change.type == Change::Type::kDeleted ? Value() : change.object);
  if (before == after) return;
  for (const std::string& claim : before)
    claim_holders_.Erase(HolderPrefix(pod.ns, claim) + pod.name);
  for (const std::string& claim : after)
    claim_holders_.Set(HolderPrefix(pod.ns, claim) + pod.name, {});
}

bool DeletionIndex::IsClaimInUse(const ObjectKey& claim) const {
  const std::string prefix = HolderPrefix(claim.ns, claim.name);
  bool used = false;
  claim_holders_.ForEachFrom(prefix,
                             [&](absl::string_view holder, std::monostate) {
                               used = absl::StartsWith(holder, prefix);
                               return false;
                             });
  return used;
}

bool HoldsClaim(const Value& pod, const std::string& claim) {
  const std::vector<std::string> claims = HeldClaims(pod);
  return std::find(claims.begin(), claims.end(), claim) != claims.end();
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
