#include "engine/auth/users.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/auth/auth.h"

namespace reckon {

namespace {

constexpr char kAuthenticated[] = "system:authenticated";
constexpr char kUnauthenticated[] = "system:unauthenticated";
constexpr char kSuperusers[] = "system:masters";
constexpr char kServiceAccountPrefix[] = "system:serviceaccount:";
constexpr char kAuthenticationGroup[] = "authentication.k8s.io";

Access AccessToName(const std::string& name) {
  absl::string_view rest = name;
  const bool prefixed = absl::ConsumePrefix(&rest, kServiceAccountPrefix);
  const std::vector<std::string> parts = absl::StrSplit(rest, ':');
  if (!prefixed || parts.size() != 2)
    return {.resource = "users", .name = name};
  return {.resource = "serviceaccounts", .ns = parts[0], .name = parts[1]};
}

// In the order that the real server checks them; the name's is first.
std::vector<Access> AccessesToParts(const User& wanted) {
  std::vector<Access> needs = {AccessToName(wanted.name)};
  for (const std::string& group : wanted.groups)
    needs.push_back({.resource = "groups", .name = group});
  for (const Member& extra : wanted.extra.members()) {
    for (const Value& value : extra.value.items()) {
      needs.push_back({.group = kAuthenticationGroup,
                       .resource = "userextras",
                       .subresource = extra.name.copy_string(),
                       .name = value.copy_string()});
    }
  }
  if (!wanted.uid.empty()) {
    needs.push_back({.group = kAuthenticationGroup,
                     .resource = "uids",
                     .name = wanted.uid});
  }
  return needs;
}

}  // namespace

bool InGroup(const User& user, absl::string_view group) {
  return std::count(user.groups.begin(), user.groups.end(), group) > 0;
}

bool IsSuperuser(const User& user) { return InGroup(user, kSuperusers); }

User WithStanding(User user) {
  if (!InGroup(user, kAuthenticated) && !InGroup(user, kUnauthenticated)) {
    user.groups.emplace_back(user.name == kAnonymousUser ? kUnauthenticated
                                                         : kAuthenticated);
  }
  return user;
}

std::string ServiceAccountUser(absl::string_view ns, absl::string_view name) {
  return absl::StrCat(kServiceAccountPrefix, ns, ":", name);
}

std::vector<std::string> ServiceAccountGroups(absl::string_view ns) {
  return {"system:serviceaccounts",
          absl::StrCat("system:serviceaccounts:", ns)};
}

User CallingUser(const Caller& caller) {
  return caller.user.value_or(
      User{.name = caller.actor, .groups = {kSuperusers, kAuthenticated}});
}

Value UserInfo(const User& user) {
  Value info = Value::Object();
  for (const Member& part : {Member{"username", user.name},
                             {"uid", user.uid},
                             {"groups", Value::Strings(user.groups)},
                             {"extra", user.extra}}) {
    if (!part.value.empty()) info = info.With(part.key(), part.value);
  }
  return info;
}

ApiStatusOr<User> Impersonate(const User& user, User wanted, const State& state,
                              const Settings& settings) {
  if (wanted.name.empty()) {
    return ApiStatus::Internal(
        "requested a group, uid or extra without impersonating a user");
  }
  std::vector<Access> needs = AccessesToParts(wanted);
  for (Access& access : needs) {
    access.verb = "impersonate";
    if (settings.authorize)
      RECKON_RETURN_IF_ERROR(AuthorizeAccess(user, access, {state, settings}));
  }
  if (needs[0].resource == "serviceaccounts" && wanted.groups.empty())
    wanted.groups = ServiceAccountGroups(needs[0].ns);
  return WithStanding(std::move(wanted));
}

}  // namespace reckon
