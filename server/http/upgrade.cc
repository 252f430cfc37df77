#include "server/http/upgrade.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace reckon {
namespace {

// The items of a header that is a list, which may also be repeated.
std::vector<absl::string_view> ItemsOf(const HttpRequest& http,
                                       absl::string_view header) {
  std::vector<absl::string_view> items;
  for (const auto& [name, value] : http.headers) {
    if (!absl::EqualsIgnoreCase(name, header)) continue;
    for (absl::string_view item :
         absl::StrSplit(value, ',', absl::SkipWhitespace())) {
      items.push_back(absl::StripAsciiWhitespace(item));
    }
  }
  return items;
}

}  // namespace

bool AsksForWebSocket(const HttpRequest& http) {
  if (!absl::EqualsIgnoreCase(http.Header("Upgrade"), "websocket"))
    return false;
  for (absl::string_view option : ItemsOf(http, "Connection")) {
    if (absl::EqualsIgnoreCase(option, "upgrade")) return true;
  }
  return false;
}

Subprotocols SubprotocolsOf(const HttpRequest& http) {
  Subprotocols offered;
  if (!AsksForWebSocket(http)) return offered;
  for (absl::string_view name : ItemsOf(http, "Sec-WebSocket-Protocol")) {
    if (!absl::ConsumePrefix(&name, "base64url.bearer.authorization.k8s.io.")) {
      offered.names.emplace_back(name);
      continue;
    }
    std::string token;
    const bool good =
        !offered.token && absl::WebSafeBase64Unescape(name, &token);
    offered.token = good ? token : "";
  }
  if (offered.token && offered.names.empty()) offered.token = "";
  return offered;
}

std::optional<HttpResponse> RefusalOfUpgrade(const HttpRequest& http) {
  if (http.Header("Sec-WebSocket-Key").empty())
    return HttpResponse::Text(400, "Sec-WebSocket-Key is missing\n");
  if (http.Header("Sec-WebSocket-Version") != "13") {
    HttpResponse refusal =
        HttpResponse::Text(400, "Sec-WebSocket-Version must be 13\n");
    refusal.headers.emplace_back("Sec-WebSocket-Version", "13");
    return refusal;
  }
  if (http.Header("Origin").empty())
    return HttpResponse::Text(403, "a WebSocket needs an Origin header\n");
  if (SubprotocolsOf(http).names.size() > 1)
    return HttpResponse::Text(400, "offer one subprotocol at most\n");
  return std::nullopt;
}

}  // namespace reckon
