#include "server/authentication.h"

#include <openssl/crypto.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/auth/auth.h"
#include "server/api/documents.h"
#include "server/api/route.h"

namespace reckon {
namespace {

constexpr char kAnonymous[] = "system:anonymous";
constexpr char kAuthenticated[] = "system:authenticated";
constexpr char kUnauthenticated[] = "system:unauthenticated";
constexpr char kAuthenticationGroup[] = "authentication.k8s.io";

ApiStatus Unauthorized() { return {401, "Unauthorized", "Unauthorized"}; }

bool IsIn(const User& user, absl::string_view group) {
  return std::count(user.groups.begin(), user.groups.end(), group) > 0;
}

// Every user is in one of the two groups that say whether it is known.
User WithStanding(User user) {
  if (!IsIn(user, kAuthenticated) && !IsIn(user, kUnauthenticated)) {
    user.groups.emplace_back(user.name == kAnonymous ? kUnauthenticated
                                                     : kAuthenticated);
  }
  return user;
}

absl::string_view BearerToken(const HttpRequest& http) {
  constexpr absl::string_view kScheme = "Bearer ";
  const absl::string_view header = http.Header("Authorization");
  return absl::StartsWithIgnoreCase(header, kScheme)
             ? header.substr(kScheme.size())
             : "";
}

std::optional<User> Identify(const HttpRequest& http,
                             const std::vector<StaticToken>& tokens,
                             const Engine& engine, absl::Time now) {
  if (const auto& certificate = http.certificate;
      certificate && certificate->verified &&
      !certificate->common_name.empty()) {
    return User{.name = certificate->common_name,
                .groups = certificate->organizations};
  }
  const absl::string_view token = BearerToken(http);
  if (token.empty()) return std::nullopt;
  for (const StaticToken& known : tokens) {
    if (known.token.size() == token.size() &&
        CRYPTO_memcmp(known.token.data(), token.data(), token.size()) == 0) {
      return known.user;
    }
  }
  return AuthenticateToken(token, engine.state(), engine.settings(), now);
}

// The refusal is the one that RBAC gives where nothing is granted.
ApiStatusOr<User> AdmitAnonymous(const HttpRequest& http) {
  const User anonymous = WithStanding({.name = kAnonymous});
  if (IsPublicPath(http.path)) return anonymous;
  std::optional<Route> route = RouteOf(http);
  if (route) route->request.caller.user = anonymous;
  const ApiStatus denial =
      route ? Authorize(route->request, State())
            : AuthorizePath(anonymous, absl::AsciiStrToLower(http.method),
                            http.path, State());
  return denial.ok() ? Unauthorized() : denial;
}

// The user that the Impersonate- headers describe, and the permissions that
// this takes.
struct Impersonation {
  User user;
  std::vector<Access> needs;
};

void NameUser(const std::string& name, Impersonation& wanted) {
  wanted.user.name = name;
  absl::string_view rest = name;
  const bool prefixed = absl::ConsumePrefix(&rest, "system:serviceaccount:");
  const std::vector<std::string> parts = absl::StrSplit(rest, ':');
  if (!prefixed || parts.size() != 2) {
    wanted.needs.insert(wanted.needs.begin(),
                        {.resource = "users", .name = name});
    return;
  }
  wanted.needs.insert(
      wanted.needs.begin(),
      {.resource = "serviceaccounts", .ns = parts[0], .name = parts[1]});
  if (wanted.user.groups.empty()) {
    wanted.user.groups = {"system:serviceaccounts",
                          absl::StrCat("system:serviceaccounts:", parts[0])};
  }
}

Impersonation ImpersonationOf(const HttpRequest& http) {
  Impersonation wanted;
  User& user = wanted.user;
  for (const auto& [header, value] : http.headers) {
    if (!absl::StartsWithIgnoreCase(header, "Impersonate-")) continue;
    const std::string lower = absl::AsciiStrToLower(header);
    absl::string_view name = lower;
    if (name == "impersonate-group") {
      user.groups.push_back(value);
      wanted.needs.push_back({.resource = "groups", .name = value});
    } else if (name == "impersonate-uid") {
      user.uid = value;
      wanted.needs.push_back(
          {.group = kAuthenticationGroup, .resource = "uids", .name = value});
    } else if (absl::ConsumePrefix(&name, "impersonate-extra-")) {
      const std::string key = PercentDecode(name).value_or(std::string(name));
      user.extra = user.extra.With(key, user.extra[key].WithAppended(value));
      wanted.needs.push_back({.group = kAuthenticationGroup,
                              .resource = "userextras",
                              .subresource = key,
                              .name = value});
    }
  }
  if (const absl::string_view name = http.Header("Impersonate-User");
      !name.empty()) {
    NameUser(std::string(name), wanted);
  }
  return wanted;
}

}  // namespace

ApiStatusOr<User> Authenticate(const HttpRequest& http,
                               const std::vector<StaticToken>& tokens,
                               const Engine& engine, absl::Time now) {
  if (!http.certificate && BearerToken(http).empty()) {
    return AdmitAnonymous(http);
  }
  std::optional<User> known = Identify(http, tokens, engine, now);
  if (!known) return Unauthorized();
  User user = WithStanding(*std::move(known));
  Impersonation wanted = ImpersonationOf(http);
  if (wanted.needs.empty()) return user;
  if (wanted.user.name.empty()) {
    return ApiStatus::Internal(
        "requested a group, uid or extra without impersonating a user");
  }
  for (Access& access : wanted.needs) {
    if (!engine.settings().authorize) break;
    access.verb = "impersonate";
    const ApiStatus denial = AuthorizeAccess(user, access, engine.state());
    if (!denial.ok()) return denial;
  }
  return WithStanding(std::move(wanted.user));
}

}  // namespace reckon
