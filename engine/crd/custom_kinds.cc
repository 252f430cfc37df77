// The kinds that a definition serves.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/crd/custom_rules.h"
#include "engine/crd/definition_status.h"
#include "engine/crd/definitions.h"
#include "model/meta/version_priority.h"
#include "model/object.h"

namespace reckon {
namespace {

std::vector<std::string> StringsOf(const Value& list) {
  std::vector<std::string> strings;
  for (const Value& item : list.items()) strings.push_back(item.copy_string());
  return strings;
}

std::vector<CustomVersion> VersionsByPriority(const Value& spec) {
  std::vector<CustomVersion> versions;
  for (const Value& version : spec["versions"].items()) {
    versions.push_back({absl::StrCat(spec["group"].as_string(), "/",
                                     version["name"].as_string()),
                        version,
                        CompileSchema(version["schema"]["openAPIV3Schema"])});
  }
  std::sort(versions.begin(), versions.end(),
            [](const CustomVersion& left, const CustomVersion& right) {
              return HasHigherPriority(left.spec["name"].as_string(),
                                       right.spec["name"].as_string());
            });
  return versions;
}

Resource ResourceOf(const Value& definition, const CustomVersion& version) {
  const Value& names = definition["status"]["acceptedNames"];
  Resource resource{
      .group = definition["spec"]["group"].copy_string(),
      .version = version.spec["name"].copy_string(),
      .kind = names["kind"].copy_string(),
      .list_kind = names["listKind"].copy_string(),
      // It names the storage, so a write to the status must not move it.
      .plural = definition["spec"]["names"]["plural"].copy_string(),
      .singular = names["singular"].copy_string(),
      .namespaced = definition["spec"]["scope"].as_string() == "Namespaced",
      .verbs = {"delete", "deletecollection", "get", "list"},
      .short_names = StringsOf(names["shortNames"]),
      .categories = StringsOf(names["categories"]),
      .schema = version.schema.get()};
  if (!ConditionHolds(definition, "Terminating")) {
    resource.verbs.insert(resource.verbs.end(), {"patch", "create", "update"});
  }
  resource.verbs.push_back("watch");
  const std::vector<std::string> verbs = {"get", "patch", "update"};
  if (version.spec["subresources"].Has("status")) {
    resource.subresources.push_back(
        {"status", version.api_version, resource.kind, verbs});
  }
  if (version.spec["subresources"].Has("scale")) {
    resource.subresources.push_back(
        {"scale", "autoscaling/v1", "Scale", verbs});
  }
  return resource;
}

// The default one points to the best version above it that is in good standing.
std::string DeprecationWarning(const std::vector<CustomVersion>& versions,
                               size_t index, absl::string_view kind) {
  const Value& own = versions[index].spec;
  if (!own["deprecated"].as_bool() || own.Has("deprecationWarning")) {
    return own["deprecationWarning"].copy_string();
  }
  std::string warning =
      absl::StrCat(versions[index].api_version, " ", kind, " is deprecated");
  for (size_t i = 0; i < index; ++i) {
    const Value& better = versions[i].spec;
    if (better["served"].as_bool() && !better["deprecated"].as_bool()) {
      return absl::StrCat(warning, "; use ", versions[i].api_version, " ",
                          kind);
    }
  }
  return warning;
}

}  // namespace

std::vector<std::shared_ptr<const Kind>> KindsOf(const Value& definition,
                                                 Release release) {
  std::vector<std::shared_ptr<const Kind>> kinds;
  if (!ConditionHolds(definition, "Established")) return kinds;
  const std::vector<CustomVersion> versions =
      VersionsByPriority(definition["spec"]);
  // Its objects are cleaned up through the API, which takes some version.
  const bool lends_storage_version =
      ConditionHolds(definition, "Terminating") &&
      std::none_of(versions.begin(), versions.end(), [](const auto& version) {
        return version.spec["served"].as_bool();
      });
  for (size_t i = 0; i < versions.size(); ++i) {
    const Value& version = versions[i].spec;
    if (!version[lends_storage_version ? "storage" : "served"].as_bool())
      continue;
    auto kind = std::make_shared<Kind>(ResourceOf(definition, versions[i]),
                                       CustomRules(definition, versions, i));
    kind->deprecation_warning = DeprecationWarning(versions, i, kind->kind);
    kind->definition = definition;
    kind->release = release;
    kinds.push_back(std::move(kind));
  }
  return kinds;
}

}  // namespace reckon
