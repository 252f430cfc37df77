#include "engine/manifests/repeats.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/object.h"

namespace reckon {
namespace {

using GroupKind = std::pair<std::string, std::string>;

// Whether `whole` has all that `part` sets.
bool Includes(const Value& whole, const Value& part) {
  if (!whole.is_object() || !part.is_object()) {
    return part.is_null() || whole == part;
  }
  return std::all_of(part.members().begin(), part.members().end(),
                     [&](const Member& member) {
                       return Includes(whole[member.key()], member.value);
                     });
}

// An overlay moves the Service, and tells cert-manager where it went.
Value WithoutAddresses(const Value& object) {
  return WithClientConfigs(object, [](const Value&) { return Value(); })
      .Without("metadata");
}

std::set<GroupKind> ClusterScopedKinds(const std::vector<Manifest>& manifests,
                                       const Catalog& catalog) {
  std::set<GroupKind> kinds;
  for (const auto& kind : catalog.kinds()) {
    if (!kind->namespaced) kinds.emplace(kind->group, kind->kind);
  }
  for (const Manifest& manifest : manifests) {
    const Value& spec = manifest.object["spec"];
    if (IsDefinition(manifest.object) && spec["scope"] == "Cluster") {
      kinds.emplace(spec["group"].copy_string(),
                    spec["names"]["kind"].copy_string());
    }
  }
  return kinds;
}

// The apiVersion and kind in which each CRD stores its objects.
std::set<std::pair<std::string, std::string>> StoredTypes(
    const std::vector<Manifest>& manifests) {
  std::set<std::pair<std::string, std::string>> types;
  for (const Manifest& manifest : manifests) {
    if (!IsDefinition(manifest.object)) continue;
    const Value& spec = manifest.object["spec"];
    for (const Value& version : spec["versions"].items()) {
      if (!version["storage"].as_bool()) continue;
      types.emplace(absl::StrCat(spec["group"].as_string(), "/",
                                 version["name"].as_string()),
                    spec["names"]["kind"].copy_string());
    }
  }
  return types;
}

bool IsPatchedByOverlays(const Value& object) {
  return IsDefinition(object) || IsWebhookConfiguration(object);
}

// Sets `kept` to the better of two copies. Gives a warning if content is lost.
std::optional<std::string> Choose(Manifest& kept, Manifest later,
                                  bool kept_is_stored_version) {
  const bool patchable = IsPatchedByOverlays(later.object);
  const Value before = patchable ? WithoutAddresses(kept.object) : kept.object;
  const Value after = patchable ? WithoutAddresses(later.object) : later.object;
  const bool loses_nothing = Includes(after, before);
  if (!loses_nothing && patchable && Includes(before, after)) {
    return std::nullopt;
  }
  if (!kept_is_stored_version ||
      kept.object["apiVersion"] == later.object["apiVersion"]) {
    std::swap(kept, later);
  }
  const Manifest& dropped = later;
  kept.repeated_keys.insert(kept.repeated_keys.end(),
                            dropped.repeated_keys.begin(),
                            dropped.repeated_keys.end());
  if (loses_nothing) return std::nullopt;
  const Value& version = dropped.object["apiVersion"];
  return absl::StrCat(
      dropped.Place(), dropped.file.empty() ? "" : ": ", "skipped ",
      dropped.object["kind"].as_string(), " ", NameOf(dropped.object),
      version == kept.object["apiVersion"] ? ""
                                           : " in " + version.copy_string(),
      ", since it is given again", kept.file.empty() ? "" : " at ",
      kept.Place());
}

std::vector<std::string> DropRepeatedObjects(std::vector<Manifest>& manifests,
                                             const Catalog& catalog,
                                             absl::string_view default_ns,
                                             bool updates) {
  const std::set<GroupKind> unscoped = ClusterScopedKinds(manifests, catalog);
  std::map<std::tuple<GroupKind, std::string, std::string>, size_t> places;
  const auto stored = StoredTypes(manifests);
  std::vector<Manifest> kept;
  std::vector<std::string> warnings;
  for (Manifest& manifest : manifests) {
    const Value object = manifest.object;
    const GroupKind kind(
        GroupVersion::Parse(object["apiVersion"].as_string()).group,
        object["kind"].as_string());
    const absl::string_view ns = unscoped.contains(kind) ? ""
                                 : NamespaceOf(object).empty()
                                     ? default_ns
                                     : NamespaceOf(object);
    const auto [place, is_new] = places.try_emplace(
        {kind, std::string(ns), std::string(NameOf(object))}, kept.size());
    if (is_new || NameOf(object).empty() ||
        (updates && !IsPatchedByOverlays(object) &&
         kept[place->second].object["apiVersion"] == object["apiVersion"])) {
      place->second = kept.size();
      kept.push_back(std::move(manifest));
      continue;
    }
    Manifest& earlier = kept[place->second];
    const bool is_stored = stored.contains(
        {earlier.object["apiVersion"].copy_string(), kind.second});
    if (auto warning = Choose(earlier, std::move(manifest), is_stored)) {
      warnings.push_back(*std::move(warning));
    }
  }
  manifests = std::move(kept);
  return warnings;
}

bool IsSameWebhook(const Value& left, const Value& right) {
  const Value& one = left["clientConfig"]["service"];
  const Value& other = right["clientConfig"]["service"];
  return left["name"] == right["name"] && left["rules"] == right["rules"] &&
         !one.is_null() && one["path"] == other["path"] &&
         DifferByPrefix(one["name"].as_string(), other["name"].as_string());
}

// An overlay renames a configuration, so that both copies would be called. The
// one with the longer name is the overlay's.
void DropRepeatedWebhooks(std::vector<Manifest>& manifests) {
  std::vector<Manifest*> configurations;
  for (Manifest& manifest : manifests) {
    if (IsWebhookConfiguration(manifest.object)) {
      configurations.push_back(&manifest);
    }
  }
  std::stable_sort(configurations.begin(), configurations.end(),
                   [](const Manifest* left, const Manifest* right) {
                     return NameOf(left->object).size() >
                            NameOf(right->object).size();
                   });
  std::map<std::string, std::vector<Value>> seen;  // By kind.
  for (Manifest* manifest : configurations) {
    const Value object = manifest->object;
    std::vector<Value>& others = seen[object["kind"].copy_string()];
    std::vector<Value> own;
    for (const Value& webhook : object["webhooks"].items()) {
      if (std::none_of(others.begin(), others.end(), [&](const Value& other) {
            return IsSameWebhook(webhook, other);
          })) {
        own.push_back(webhook);
      }
    }
    others.insert(others.end(), own.begin(), own.end());
    if (own.size() == object["webhooks"].items().size()) continue;
    manifest->object =
        own.empty() ? Value() : object.With("webhooks", Value::Array(own));
  }
  std::erase_if(manifests, [](const Manifest& manifest) {
    return manifest.object.is_null() && manifest.error.empty();
  });
}

}  // namespace

bool DifferByPrefix(absl::string_view left, absl::string_view right) {
  return absl::EndsWith(left, right) || absl::EndsWith(right, left);
}

std::vector<std::string> DropRepeats(std::vector<Manifest>& manifests,
                                     const Catalog& catalog,
                                     absl::string_view ns, bool updates) {
  std::vector<std::string> warnings =
      DropRepeatedObjects(manifests, catalog, ns, updates);
  DropRepeatedWebhooks(manifests);
  return warnings;
}

}  // namespace reckon
