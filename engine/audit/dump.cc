#include "engine/audit/dump.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/audit/audit_record.h"
#include "engine/catalog_cache.h"
#include "engine/manifests/files.h"
#include "model/object.h"

namespace reckon {
namespace {

// As kubectl guesses it without discovery.
std::string UsualPlural(absl::string_view kind) {
  std::string name = absl::AsciiStrToLower(kind);
  if (absl::EndsWith(name, "y")) return name.replace(name.size() - 1, 1, "ies");
  return name + (absl::EndsWith(name, "s") ? "es" : "s");
}

absl::string_view GroupOf(const Value& object) {
  return GroupVersion::Parse(object["apiVersion"].as_string()).group;
}

}  // namespace

std::string KindAndGroupOf(const Value& object) {
  return absl::StrCat(object["kind"].as_string(), ".", GroupOf(object));
}

std::vector<Dumped> ReadDump(
    const std::vector<std::string>& paths,
    const std::function<void(absl::string_view)>& on_fault) {
  std::vector<Source> sources;
  for (const std::string& path : paths) sources.push_back({path});
  CatalogCache catalogs{Release()};
  const Catalog& built_in = *catalogs.For(State());
  std::vector<Dumped> dump;
  for (const Manifest& manifest : ReadManifests(sources).manifests) {
    const Value& object = manifest.object;
    if (!manifest.error.empty() || NameOf(object).empty()) {
      on_fault(absl::StrCat(
          manifest.Place(), ": ",
          manifest.error.empty() ? "the object has no name" : manifest.error));
      continue;
    }
    const Kind* kind = built_in.FindKind(object["apiVersion"].as_string(),
                                         object["kind"].as_string());
    dump.push_back(
        {{kind != nullptr ? kind->storage : "",
          std::string(NamespaceOf(object)), std::string(NameOf(object))},
         object});
  }
  absl::c_stable_sort(dump, [](const Dumped& left, const Dumped& right) {
    return ResourceVersionOf(left.object) < ResourceVersionOf(right.object);
  });
  return dump;
}

void NameResources(ResourceNames names, std::vector<Dumped>& dump) {
  for (const auto& [key, object] : dump) {
    if (key.resource != kDefinitions) continue;
    names[absl::StrCat(object["spec"]["names"]["kind"].as_string(), ".",
                       object["spec"]["group"].as_string())] = key.name;
  }
  for (auto& [key, object] : dump) {
    if (!key.resource.empty()) continue;
    const auto named = names.find(KindAndGroupOf(object));
    key.resource = named != names.end()
                       ? named->second
                       : StorageOf(GroupOf(object),
                                   UsualPlural(object["kind"].as_string()));
  }
}

}  // namespace reckon
