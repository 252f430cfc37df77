// The ServiceAccounts that a driver's programs run as, and what they may do.

#ifndef RECKON_SIM_RUN_ACCOUNTS_H_
#define RECKON_SIM_RUN_ACCOUNTS_H_

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/request.h"
#include "engine/state.h"
#include "sim/driver.h"
#include "sim/scenario.h"

namespace reckon::sim {

// The account of each program that has one, as "namespace/name". Unless the
// scenario names them, an operator's is the one that its manifests give rights
// over their custom kinds, or that are bound in a directory for RBAC. Where
// that cannot be told, it adds a note to the scenario.
absl::StatusOr<std::map<std::string, std::string>> FindAccounts(
    const std::vector<Program>& programs, Scenario& scenario);

User UserOfAccount(const std::string& account);

// What a request needed, as a Role names it.
struct Permission {
  friend auto operator<=>(const Permission&, const Permission&) = default;

  std::string account;
  std::string verb;
  std::string api_group;
  std::string resource;
};

// What the scenario's own roles give the accounts, and none of these needed:
// "deployments.apps: delete, patch".
std::vector<std::string> UnusedPermissions(const Scenario& scenario,
                                           const std::set<Permission>& used);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_ACCOUNTS_H_
