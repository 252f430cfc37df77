#include "engine/views/discovery.h"

#include <openssl/sha.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/views/served_groups.h"
#include "model/json.h"

namespace reckon {
namespace {

Value WithUnlessEmpty(const Value& object, absl::string_view key, Value value) {
  return value.empty() ? object : object.With(key, std::move(value));
}

// What both forms of discovery say about a resource in the same words.
Value WithVerbsAndAliases(Value entry, const Kind& kind) {
  entry = entry.With("verbs", Value::Strings(kind.verbs));
  entry =
      WithUnlessEmpty(entry, "shortNames", Value::Strings(kind.short_names));
  return WithUnlessEmpty(entry, "categories", Value::Strings(kind.categories));
}

// The version in which the real server would keep the kind in etcd.
absl::string_view StorageVersion(const Kind& kind) {
  for (const Value& version : kind.definition["spec"]["versions"].items()) {
    if (version["storage"].as_bool()) return version["name"].as_string();
  }
  // A server stores the version that the release before it can read.
  const int minor = kind.release.minor();
  if (kind.group == "resource.k8s.io" &&
      minor <= (kind.kind == "DeviceTaintRule" ? 37 : 34))
    return "v1beta2";
  constexpr std::pair<absl::string_view, int> kLastInBeta[] = {
      {"ClusterTrustBundle", 37},
      {"MutatingAdmissionPolicy", 36},
      {"MutatingAdmissionPolicyBinding", 36},
      {"PodCertificateRequest", 37},
      {"StorageVersionMigration", 37},
      {"VolumeAttributesClass", 34}};
  for (const auto& [name, last] : kLastInBeta) {
    if (name == kind.kind && minor <= last) return "v1beta1";
  }
  if (kind.storage == kDefinitions) return "v1beta1";
  return kind.version;
}

std::string StorageVersionHash(const Catalog& catalog, const Kind& kind) {
  // What cannot be watched is not stored.
  if (!kind.Allows(Verb::kWatch)) return "";
  const Kind& stored = *catalog.FindStorage(kind.storage);
  const std::string name =
      absl::StrCat(stored.group, "/", StorageVersion(stored), "/", stored.kind);
  unsigned char digest[SHA256_DIGEST_LENGTH];
  SHA256(reinterpret_cast<const unsigned char*>(name.data()), name.size(),
         digest);
  return absl::Base64Escape({reinterpret_cast<const char*>(digest), 8});
}

Value SubresourceEntry(const Kind& kind, const Subresource& subresource) {
  const Value type =
      subresource.api_version == kind.api_version
          ? Value::Object({{"kind", subresource.kind}})
          : GroupVersionKind(subresource.api_version, subresource.kind);
  return type.With("name", absl::StrCat(kind.plural, "/", subresource.name))
      .With("singularName", "")
      .With("namespaced", kind.namespaced)
      .With("verbs", Value::Strings(subresource.verbs));
}

Value ResourceList(const Catalog& catalog, const ServedVersion& version) {
  std::vector<Value> resources;
  for (const Kind* kind : version.kinds) {
    const Value entry = Value::Object({{"name", kind->plural},
                                       {"singularName", kind->singular},
                                       {"namespaced", kind->namespaced},
                                       {"kind", kind->kind}});
    resources.push_back(WithUnlessEmpty(WithVerbsAndAliases(entry, *kind),
                                        "storageVersionHash",
                                        StorageVersionHash(catalog, *kind)));
    for (const Subresource& subresource : kind->subresources) {
      resources.push_back(SubresourceEntry(*kind, subresource));
    }
  }
  const Value list =
      Value::Object({{"kind", "APIResourceList"},
                     {"groupVersion", version.api_version},
                     {"resources", Value::Array(std::move(resources))}});
  return version.api_version == "v1" ? list : list.With("apiVersion", "v1");
}

Value GroupEntry(const ServedGroup& group) {
  std::vector<Value> versions;
  versions.reserve(group.versions.size());
  for (const ServedVersion& version : group.versions) {
    versions.push_back(Value::Object(
        {{"groupVersion", version.api_version}, {"version", version.name}}));
  }
  return Value::Object({{"name", group.name},
                        {"preferredVersion", versions.front()},
                        {"versions", Value::Array(versions)}});
}

// A built-in resource names only a group and version that are not its own.
Value ResponseKind(const Kind& kind, absl::string_view api_version,
                   absl::string_view name) {
  const bool implied = !kind.is_custom() && api_version == kind.api_version;
  return GroupVersionKind(implied ? "" : api_version, name);
}

Value AggregatedResource(const Kind& kind) {
  std::vector<Value> subresources;
  subresources.reserve(kind.subresources.size());
  for (const Subresource& sub : kind.subresources) {
    subresources.push_back(Value::Object(
        {{"subresource", sub.name},
         {"responseKind", ResponseKind(kind, sub.api_version, sub.kind)},
         {"verbs", Value::Strings(sub.verbs)}}));
  }
  const Value entry = Value::Object(
      {{"resource", kind.plural},
       {"singularResource", kind.singular},
       {"scope", kind.namespaced ? "Namespaced" : "Cluster"},
       {"responseKind", ResponseKind(kind, kind.api_version, kind.kind)}});
  return WithUnlessEmpty(WithVerbsAndAliases(entry, kind), "subresources",
                         Value::Array(std::move(subresources)));
}

Value AggregatedGroup(const ServedGroup& group) {
  std::vector<Value> versions;
  for (const ServedVersion& version : group.versions) {
    std::vector<Value> resources;
    resources.reserve(version.kinds.size());
    for (const Kind* kind : version.kinds) {
      resources.push_back(AggregatedResource(*kind));
    }
    versions.push_back(
        Value::Object({{"version", version.name},
                       {"freshness", "Current"},
                       {"resources", Value::Array(std::move(resources))}}));
  }
  return Value::Object(
      {{"metadata", WithUnlessEmpty(Value::Object(), "name", group.name)},
       {"versions", Value::Array(std::move(versions))}});
}

}  // namespace

std::optional<Value> Discover(const Catalog& catalog, absl::string_view path) {
  absl::ConsumeSuffix(&path, "/");
  if (path == "/api")
    return Json(R"({"kind":"APIVersions","versions":["v1"]})");
  std::vector<Value> entries;
  for (const ServedGroup& group : ServedGroups(catalog)) {
    for (const ServedVersion& version : group.versions) {
      if (path == version.Path()) return ResourceList(catalog, version);
    }
    if (group.name.empty()) continue;
    if (path == absl::StrCat("/apis/", group.name)) {
      return GroupEntry(group)
          .With("kind", "APIGroup")
          .With("apiVersion", "v1");
    }
    if (path == "/apis") entries.push_back(GroupEntry(group));
  }
  if (path != "/apis") return std::nullopt;
  return Value::Object({{"apiVersion", "v1"},
                        {"kind", "APIGroupList"},
                        {"groups", Value::Array(std::move(entries))}});
}

Value DiscoverAggregated(const Catalog& catalog, bool core) {
  std::vector<Value> items;
  for (const ServedGroup& group : ServedGroups(catalog)) {
    if (group.name.empty() == core) items.push_back(AggregatedGroup(group));
  }
  return Value::Object({{"apiVersion", "apidiscovery.k8s.io/v2"},
                        {"kind", "APIGroupDiscoveryList"},
                        {"metadata", Value::Object()},
                        {"items", Value::Array(std::move(items))}});
}

Value VersionInfo(Release release) {
  // Some clients refuse an answer that lacks any field about the build.
  return Json(R"({
    "major": "1", "emulationMajor": "1", "minCompatibilityMajor": "1",
    "gitCommit": "", "gitTreeState": "", "buildDate": "1970-01-01T00:00:00Z",
    "goVersion": "", "compiler": "reckon", "platform": "linux/amd64"})")
      .With("gitVersion", release.git_version() + "+reckon")
      .With("minor", absl::StrCat(release.minor()))
      .With("emulationMinor", absl::StrCat(release.minor()))
      .With("minCompatibilityMinor", absl::StrCat(release.minor() - 1));
}

}  // namespace reckon
