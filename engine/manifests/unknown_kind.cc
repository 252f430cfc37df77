#include "engine/manifests/unknown_kind.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/object.h"

namespace reckon {
namespace {

// Whether they differ only in case and within a run of two letters.
bool IsNearly(absl::string_view left, absl::string_view right) {
  const auto same = [](char one, char other) {
    return absl::ascii_tolower(one) == absl::ascii_tolower(other);
  };
  while (!left.empty() && !right.empty() && same(left[0], right[0])) {
    left.remove_prefix(1);
    right.remove_prefix(1);
  }
  while (!left.empty() && !right.empty() && same(left.back(), right.back())) {
    left.remove_suffix(1);
    right.remove_suffix(1);
  }
  return std::max(left.size(), right.size()) <= 2;
}

}  // namespace

UnknownKind ExplainUnknownKind(const Catalog& catalog, const Value& object) {
  const absl::string_view name = object["kind"].as_string();
  const absl::string_view version = object["apiVersion"].as_string();
  const absl::string_view group = GroupVersion::Parse(version).group;
  const std::string cause = absl::StrCat("no matches for kind \"", name,
                                         "\" in version \"", version, "\"; ");
  if (group == "kustomize.config.k8s.io") {
    return {cause + "name the kustomization's directory instead", true};
  }
  // The group of a CRD has a dot.
  bool is_built_in = !absl::StrContains(group, '.');
  bool is_near = false;
  std::vector<std::string> similar;
  for (const auto& kind : catalog.kinds()) {
    const bool same_name = absl::EqualsIgnoreCase(kind->kind, name);
    const bool near_name = kind->group == group && IsNearly(kind->kind, name);
    is_built_in |= kind->group == group && !kind->is_custom();
    is_near |=
        near_name || (same_name && IsNearly(kind->group, group)) ||
        (same_name && !kind->is_custom() && absl::EndsWith(group, ".k8s.io"));
    if (same_name || near_name) {
      similar.push_back(absl::StrCat(kind->kind, " in ", kind->api_version));
    }
  }
  if (!is_built_in && !is_near) {
    return {cause + "add its CustomResourceDefinition to the manifests"};
  }
  return {
      cause + (similar.empty() ? "check its spelling"
                               : "there is " + absl::StrJoin(similar, ", ")),
      true};
}

}  // namespace reckon
