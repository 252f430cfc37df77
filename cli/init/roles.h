// Where a project's namespaced roles take effect.

#ifndef RECKON_CLI_INIT_ROLES_H_
#define RECKON_CLI_INIT_ROLES_H_

#include <string>

#include "absl/strings/string_view.h"
#include "cli/init/project.h"

namespace reckon {

// Whether only a Role, and no ClusterRole, gives the operator its custom kinds.
bool IsNamespaceScoped(const Project& project);

// The installed kustomize directory of RBAC, if its Roles get their namespace
// only from config/default, and one is for more than leader election. Otherwise
// it is empty.
std::string RbacWithoutNamespace(const Project& project);

// A kustomization, three directories below the project's, that gives `rbac` its
// namespace.
std::string PlaceRbac(const Project& project, const std::string& rbac,
                      absl::string_view ns);

}  // namespace reckon

#endif  // RECKON_CLI_INIT_ROLES_H_
