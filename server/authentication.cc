#include "server/authentication.h"

#include <openssl/crypto.h>

#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "engine/auth/auth.h"
#include "engine/auth/users.h"
#include "server/api/documents.h"
#include "server/api/route.h"
#include "server/http/upgrade.h"

namespace reckon {
namespace {

ApiStatus Unauthorized() { return {401, "Unauthorized", "Unauthorized"}; }

// Nothing if the request offers none.
std::optional<std::string> BearerToken(const HttpRequest& http) {
  constexpr absl::string_view kScheme = "Bearer ";
  const absl::string_view header = http.Header("Authorization");
  if (absl::StartsWithIgnoreCase(header, kScheme) &&
      header.size() > kScheme.size()) {
    return std::string(header.substr(kScheme.size()));
  }
  return SubprotocolsOf(http).token;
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
  const std::string token = BearerToken(http).value_or("");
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
  const User anonymous = WithStanding({.name = kAnonymousUser});
  if (IsPublicPath(http.path)) return anonymous;
  std::optional<Route> route = RouteOf(http);
  if (route) route->request.caller.user = anonymous;
  const State empty;
  const Policy nothing(empty, {});
  const ApiStatus denial =
      route ? Authorize(route->request, nothing)
            : AuthorizePath(anonymous, absl::AsciiStrToLower(http.method),
                            http.path, nothing);
  return denial.ok() ? Unauthorized() : denial;
}

// Whom the Impersonate- headers describe, if anyone.
std::optional<User> ImpersonatedBy(const HttpRequest& http) {
  User user{.name = std::string(http.Header("Impersonate-User")),
            .uid = std::string(http.Header("Impersonate-Uid"))};
  for (const auto& [header, value] : http.headers) {
    if (!absl::StartsWithIgnoreCase(header, "Impersonate-")) continue;
    const std::string lower = absl::AsciiStrToLower(header);
    absl::string_view name = lower;
    if (name == "impersonate-group") {
      user.groups.push_back(value);
    } else if (absl::ConsumePrefix(&name, "impersonate-extra-")) {
      const std::string key = PercentDecode(name).value_or(std::string(name));
      user.extra = user.extra.With(key, user.extra[key].WithAppended(value));
    }
  }
  const bool is_nobody = user.name.empty() && user.uid.empty() &&
                         user.groups.empty() && user.extra.empty();
  return is_nobody ? std::nullopt : std::optional(std::move(user));
}

}  // namespace

ApiStatusOr<User> Authenticate(const HttpRequest& http,
                               const std::vector<StaticToken>& tokens,
                               const Engine& engine, absl::Time now) {
  if (!http.certificate && !BearerToken(http)) {
    return AdmitAnonymous(http);
  }
  std::optional<User> known = Identify(http, tokens, engine, now);
  if (!known) return Unauthorized();
  User user = WithStanding(*std::move(known));
  std::optional<User> wanted = ImpersonatedBy(http);
  if (!wanted) return user;
  return Impersonate(user, *std::move(wanted), engine.state(),
                     engine.settings());
}

}  // namespace reckon
