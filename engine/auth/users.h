// Users: their names, the groups that they are in, and acting as another.

#ifndef RECKON_ENGINE_AUTH_USERS_H_
#define RECKON_ENGINE_AUTH_USERS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/request.h"
#include "engine/settings.h"
#include "engine/state.h"
#include "model/api_status.h"

namespace reckon {

inline constexpr char kAnonymousUser[] = "system:anonymous";

bool InGroup(const User& user, absl::string_view group);
// Whether the user may do anything, whatever the roles say.
bool IsSuperuser(const User& user);
// Every user is in one of the two groups that say whether it is known.
User WithStanding(User user);

std::string ServiceAccountUser(absl::string_view ns, absl::string_view name);
std::vector<std::string> ServiceAccountGroups(absl::string_view ns);

// A caller in this process is a superuser.
User CallingUser(const Caller& caller);
// As reviews show a user.
Value UserInfo(const User& user);

// `wanted`, completed, if RBAC lets `user` take on each part of it.
ApiStatusOr<User> Impersonate(const User& user, User wanted, const State& state,
                              const Settings& settings);

}  // namespace reckon

#endif  // RECKON_ENGINE_AUTH_USERS_H_
