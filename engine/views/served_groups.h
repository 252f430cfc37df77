// A catalog's kinds by group and version, as discovery and OpenAPI list them.

#ifndef RECKON_ENGINE_VIEWS_SERVED_GROUPS_H_
#define RECKON_ENGINE_VIEWS_SERVED_GROUPS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/catalog.h"
#include "model/value.h"

namespace reckon {

struct ServedVersion {
  // "/api/v1" or "/apis/apps/v1".
  std::string Path() const;

  absl::string_view name;
  absl::string_view api_version;
  std::vector<const Kind*> kinds;
};

struct ServedGroup {
  absl::string_view name;
  std::vector<ServedVersion> versions;  // The preferred one first.
};

// Built-in groups by priority, then custom ones by name. Views the catalog.
std::vector<ServedGroup> ServedGroups(const Catalog& catalog);

// {group, version, kind}.
Value GroupVersionKind(absl::string_view api_version, absl::string_view kind);

// A custom kind's entry in its definition's spec.versions.
const Value& DefinedVersion(const Kind& kind);

}  // namespace reckon

#endif  // RECKON_ENGINE_VIEWS_SERVED_GROUPS_H_
