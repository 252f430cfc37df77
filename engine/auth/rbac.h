// RBAC: the rules that bind a user, and what they allow.

#ifndef RECKON_ENGINE_AUTH_RBAC_H_
#define RECKON_ENGINE_AUTH_RBAC_H_

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "engine/auth/auth.h"

namespace reckon {

inline constexpr char kRbacGroup[] = "rbac.authorization.k8s.io";

// What the request needs.
Access AccessOf(const Request& request);

bool RuleAllows(const Value& rule, const Access& access);

// Visits the rules of the role that a binding in `ns` refers to, those that it
// aggregates included. Says whether the role exists.
bool ForEachRuleOfRole(const Value& role_ref, absl::string_view ns,
                       const Policy& policy,
                       absl::FunctionRef<void(const Value& rule)> visit);

// Visits each rule that binds the user everywhere or in `ns`, with its binding
// and the subject that is the user.
void ForEachRuleOfUser(
    const User& user, absl::string_view ns, const Policy& policy,
    absl::FunctionRef<void(const Value& rule, const Value& binding,
                           const Value& subject)>
        visit);

// Why the access is allowed, as a review words it; nothing if it is not.
std::optional<std::string> FindGrant(const User& user, const Access& access,
                                     const Policy& policy);

// Names the roles that the user is bound to and that do not exist, which may be
// why an access is denied. Empty if there are none.
std::string MissingRoles(const User& user, absl::string_view ns,
                         const Policy& policy);

// Strings as Go prints them: ["a" "b"].
std::string QuotedList(const Value& items);

}  // namespace reckon

#endif  // RECKON_ENGINE_AUTH_RBAC_H_
