#include "ui/site.h"

#include <openssl/crypto.h>

#include "absl/strings/str_cat.h"
#include "model/json.h"
#include "re2/re2.h"
#include "ui/html.h"

namespace reckon::ui {
namespace {

// A site whose own name resolves to loopback must not read the log. Any port
// will do, since a tunnel may change it.
bool IsLoopback(absl::string_view host) {
  static const LazyRE2 kLoopback = {
      R"((?i)(127\.0\.0\.1|localhost|\[::1\])(:\d+)?)"};
  return RE2::FullMatch({host.data(), host.size()}, *kLoopback);
}

bool HasToken(const HttpRequest& request, absl::string_view token) {
  const absl::string_view given = request.Parameter("token").value_or("");
  return given.size() == token.size() &&
         CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

HttpResponse Route(const HttpRequest& request, absl::string_view token,
                   Documents& documents) {
  if (!IsLoopback(request.Header("Host"))) {
    return HttpResponse::Text(
        403, "reckon ui answers only as 127.0.0.1 or localhost.\n");
  }
  if (!HasToken(request, token)) {
    return HttpResponse::Text(
        403, "Open the address that reckon ui printed, with its token.\n");
  }
  if (request.method != "GET") {
    HttpResponse refusal = HttpResponse::Text(405, "reckon ui only reads.\n");
    refusal.headers.emplace_back("Allow", "GET");
    return refusal;
  }
  if (request.path == "/") {
    return {.content_type = "text/html; charset=utf-8", .body = ServedPage()};
  }
  const absl::StatusOr<Value> document =
      request.path == "/document"
          ? documents.Get(request.Parameter("name").value_or(""))
          : Value();
  if (!document.ok()) {
    return HttpResponse::Text(500,
                              absl::StrCat(document.status().message(), "\n"));
  }
  if (document->is_null()) return HttpResponse::Text(404, "Not found.\n");
  return {.content_type = "application/json", .body = ToJson(*document)};
}

}  // namespace

HttpResponse Answer(const HttpRequest& request, absl::string_view token,
                    Documents& documents) {
  HttpResponse response = Route(request, token, documents);
  response.headers.insert(
      response.headers.end(),
      {{"Cache-Control", "no-store"},
       {"Content-Security-Policy", "frame-ancestors 'none'"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"X-Content-Type-Options", "nosniff"}});
  return response;
}

}  // namespace reckon::ui
