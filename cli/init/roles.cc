#include "cli/init/roles.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/json.h"
#include "re2/re2.h"

namespace reckon {
namespace {

bool Grants(const Value& role, const char* list, const Value& item) {
  return std::ranges::any_of(role["rules"].items(), [&](const Value& rule) {
    return rule[list].Contains(item);
  });
}

// The roles that bindings of that kind name.
std::vector<Value> BoundRoles(const Project& project, const char* kind) {
  const std::vector<Value> bindings = project.Installed(kind);
  std::vector<Value> roles = project.Installed("(Cluster)?Role");
  std::erase_if(roles, [&](const Value& role) {
    return std::ranges::none_of(bindings, [&](const Value& binding) {
      return binding["roleRef"]["kind"] == role["kind"] &&
             binding["roleRef"]["name"] == role["metadata"]["name"];
    });
  });
  return roles;
}

bool GrantsCustomKind(const Project& project, const char* binding_kind) {
  const std::vector<Value> roles = BoundRoles(project, binding_kind);
  return std::ranges::any_of(
      project.Installed("CustomResourceDefinition"), [&](const Value& crd) {
        return std::ranges::any_of(roles, [&](const Value& role) {
          return Grants(role, "apiGroups", crd["spec"]["group"]);
        });
      });
}

}  // namespace

bool IsNamespaceScoped(const Project& project) {
  return GrantsCustomKind(project, "RoleBinding") &&
         !GrantsCustomKind(project, "ClusterRoleBinding");
}

std::string RbacWithoutNamespace(const Project& project) {
  static const LazyRE2 kSetsNamespace = {R"((?m)^(\x{FEFF})?namespace:)"};
  const auto rbac =
      std::ranges::find_if(project.installed, [&](const std::string& path) {
        return path.ends_with("/rbac") &&
               project.Has(path + "/kustomization.yaml");
      });
  const bool has_roles =
      IsNamespaceScoped(project) ||
      std::ranges::any_of(BoundRoles(project, "RoleBinding"),
                          [](const Value& role) {
                            return !Grants(role, "resources", "leases");
                          });
  return rbac != project.installed.end() && has_roles &&
                 RE2::PartialMatch(
                     project.Text("config/default/kustomization.yaml"),
                     *kSetsNamespace)
             ? *rbac
             : "";
}

std::string PlaceRbac(const Project& project, const std::string& rbac,
                      absl::string_view ns) {
  const bool is_component = absl::StrContains(
      project.Text(rbac + "/kustomization.yaml"), "kind: Component");
  return absl::StrCat(
      "# Puts the operator's Roles in the namespace that it has in this test, "
      "as config/default would.\nnamespace: ",
      ToJson(std::string(ns)), is_component ? "\ncomponents" : "\nresources",
      ": [../../../", rbac, "]\n");
}

}  // namespace reckon
