#include "engine/views/served_groups.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/meta/version_priority.h"
#include "model/object.h"

namespace reckon {
namespace {

template <typename Named>
Named& FindOrAdd(std::vector<Named>& list, absl::string_view name) {
  const auto found = std::find_if(
      list.begin(), list.end(),
      [&](const Named& candidate) { return candidate.name == name; });
  return found != list.end() ? *found : list.emplace_back(Named{.name = name});
}

}  // namespace

std::string ServedVersion::Path() const {
  return absl::StrCat(api_version == name ? "/api/" : "/apis/", api_version);
}

std::vector<ServedGroup> ServedGroups(const Catalog& catalog) {
  std::vector<ServedGroup> groups;
  std::ptrdiff_t builtin_groups = 0;
  for (const std::shared_ptr<const Kind>& kind : catalog.kinds()) {
    ServedVersion& version =
        FindOrAdd(FindOrAdd(groups, kind->group).versions, kind->version);
    version.api_version = kind->api_version;
    version.kinds.push_back(kind.get());
    if (!kind->is_custom()) builtin_groups = std::ssize(groups);
  }
  std::sort(groups.begin() + builtin_groups, groups.end(),
            [](const ServedGroup& left, const ServedGroup& right) {
              return left.name < right.name;
            });
  for (ServedGroup& group : groups) {
    std::sort(group.versions.begin(), group.versions.end(),
              [](const ServedVersion& left, const ServedVersion& right) {
                return HasHigherPriority(left.name, right.name);
              });
  }
  return groups;
}

Value GroupVersionKind(absl::string_view api_version, absl::string_view kind) {
  const auto [group, version] = GroupVersion::Parse(api_version);
  return Value::Object(
      {{"group", group}, {"version", version}, {"kind", kind}});
}

const Value& DefinedVersion(const Kind& kind) {
  const absl::Span<const Value> versions =
      kind.definition["spec"]["versions"].items();
  const auto* const found =
      std::find_if(versions.begin(), versions.end(), [&](const Value& version) {
        return version["name"].as_string() == kind.version;
      });
  RECKON_CHECK(found != versions.end());
  return *found;
}

}  // namespace reckon
