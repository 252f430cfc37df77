// Roles, ClusterRoles and their bindings.

#include "engine/kinds/rules.h"

namespace reckon {
namespace {

constexpr absl::string_view kGroup = "rbac.authorization.k8s.io";

void ValidateRule(Field rule, bool namespaced) {
  rule["verbs"].Require("verbs must contain at least one value");
  if (const Field urls = rule["nonResourceURLs"]) {
    if (namespaced)
      urls.Invalid("namespaced rules cannot apply to non-resource URLs");
    if (rule["apiGroups"] || rule["resources"] || rule["resourceNames"]) {
      urls.Invalid(
          "rules cannot apply to both regular resources and non-resource URLs");
    }
    return;
  }
  rule["apiGroups"].Require(
      "resource rules must supply at least one api group");
  rule["resources"].Require("resource rules must supply at least one resource");
}

void ValidateRole(Field role) {
  for (const Field rule : role["rules"].items()) {
    ValidateRule(rule, role.mutation().kind.namespaced);
  }
  if (!role["aggregationRule"]) return;
  const Field selectors = role["aggregationRule"]["clusterRoleSelectors"];
  selectors.Require(
      "at least one clusterRoleSelector required if aggregationRule is "
      "non-nil");
  for (const Field selector : selectors.items()) selector.Selector();
}

void ValidateSubject(Field subject, bool namespaced) {
  const Field kind = subject["kind"];
  const bool named = subject["name"].Require();
  if (kind == "ServiceAccount") {
    if (named) subject["name"].Must(CheckDnsSubdomain);
    subject["apiGroup"].OneOf({""});
    if (!namespaced) subject["namespace"].Require();
  } else if (kind == "User" || kind == "Group") {
    subject["apiGroup"].OneOf({kGroup});
  } else {
    kind.NotSupported({"ServiceAccount", "User", "Group"});
  }
}

void ValidateBinding(Field binding) {
  const bool namespaced = binding.mutation().kind.namespaced;
  const Field role = binding["roleRef"];
  role["apiGroup"].OneOf({kGroup});
  if (namespaced) {
    role["kind"].OneOf({"Role", "ClusterRole"});
  } else {
    role["kind"].OneOf({"ClusterRole"});
  }
  role["name"].Require(CheckPathSegment);
  for (const Field subject : binding["subjects"].items())
    ValidateSubject(subject, namespaced);
  if (role.changed()) role.Invalid("cannot change roleRef");
}

}  // namespace

void AddRoles(RuleBook& book) {
  const KindRules::Traits traits = {.name_check = CheckPathSegment,
                                    .create_on_update = true};
  for (absl::string_view kind : {"Role", "ClusterRole"}) {
    book.push_back({.kind = kind, .traits = traits, .validate = ValidateRole});
  }
  for (absl::string_view kind : {"RoleBinding", "ClusterRoleBinding"}) {
    book.push_back(
        {.kind = kind, .traits = traits, .validate = ValidateBinding});
  }
}

}  // namespace reckon
