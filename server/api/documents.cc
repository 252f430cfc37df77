#include "server/api/documents.h"

#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/views/discovery.h"
#include "engine/views/openapi.h"
#include "server/api/call.h"
#include "server/api/format.h"
#include "server/api/route.h"

namespace reckon {
namespace {

constexpr char kAggregatedType[] =
    "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

bool IsHealthPath(absl::string_view path) {
  return path == "/healthz" || path == "/livez" || path == "/readyz";
}

// The one check is "ping": a server that answers has finished starting.
std::optional<HttpResponse> Health(const HttpRequest& http,
                                   absl::string_view path) {
  const bool one_check = absl::ConsumeSuffix(&path, "/ping");
  if (!IsHealthPath(path)) return std::nullopt;
  if (one_check || !http.Parameter("verbose")) {
    return HttpResponse::Text(200, "ok");
  }
  return HttpResponse::Text(
      200, absl::StrCat("[+]ping ok\n", path.substr(1), " check passed\n"));
}

Value RootPaths(const Catalog& catalog) {
  std::vector<Value> paths = {"/api", "/api/v1", "/apis"};
  const Value list = Discover(catalog, "/apis").value_or(nullptr);
  for (const Value& group : list["groups"].items()) {
    paths.emplace_back(absl::StrCat("/apis/", group["name"].as_string()));
    for (const Value& version : group["versions"].items()) {
      paths.emplace_back(
          absl::StrCat("/apis/", version["groupVersion"].as_string()));
    }
  }
  paths.insert(paths.end(), {"/healthz", "/livez", "/openapi/v2", "/openapi/v3",
                             "/readyz", "/version"});
  return Value::Object().With("paths", Value::Array(std::move(paths)));
}

Value Build(const Catalog& catalog, absl::string_view path, bool aggregated) {
  if (aggregated) return DiscoverAggregated(catalog, /*core=*/path == "/api");
  if (path.empty()) return RootPaths(catalog);
  if (path == "/version") return VersionInfo(catalog.release());
  return (absl::StartsWith(path, "/openapi/") ? OpenApi(catalog, path)
                                              : Discover(catalog, path))
      .value_or(nullptr);
}

HttpResponse NoSuchDocument(const Catalog& catalog, absl::string_view path) {
  const std::vector<absl::string_view> segments = absl::StrSplit(path, '/');
  if (segments.size() > 2 && (segments[1] == "api" || segments[1] == "apis")) {
    return EncodeNoSuchPath(catalog, segments[1] == "api" ? "" : segments[2],
                            {});
  }
  return HttpResponse::Text(404, "404 page not found\n");
}

}  // namespace

bool IsPublicPath(absl::string_view path) {
  return IsHealthPath(path) || absl::StripSuffix(path, "/") == "/version";
}

HttpResponse Documents::Answer(const HttpRequest& http,
                               std::shared_ptr<const Catalog> catalog) {
  if (catalog != catalog_) {
    catalog_ = std::move(catalog);
    built_.clear();
  }
  const std::string path(absl::StripSuffix(http.path, "/"));
  if (std::optional<HttpResponse> health = Health(http, path)) {
    return *std::move(health);
  }
  if (path == "/openapi/v2" &&
      absl::StrContains(http.Header("Accept"), "proto-openapi")) {
    return {.content_type = kOpenApiV2ProtobufType,
            .body = OpenApiV2Protobuf(*catalog_)};
  }
  const ApiStatusOr<Format> format =
      path == "/api" || path == "/apis"
          ? Negotiate(http, {Format::View::kDiscovery})
          : Negotiate(http, {});
  if (!format.ok()) return EncodeRefusal(format.status());
  const bool aggregated = format->view == Format::View::kDiscovery;
  Value document = Find(path, aggregated);
  if (document.is_null()) return NoSuchDocument(*catalog_, path);
  if (http.method != "GET") return EncodeRefusal(NoSuchMethod(), *format);
  if (path == "/api" && !aggregated) {
    const Value address = Value::Object()
                              .With("clientCIDR", "0.0.0.0/0")
                              .With("serverAddress", http.Header("Host"));
    document =
        document.With("serverAddressByClientCIDRs", Value::Array({address}));
  }
  HttpResponse response = EncodeValue(200, document, *format);
  if (aggregated && response.content_type == kJsonType) {
    response.content_type = kAggregatedType;
  }
  return response;
}

Value Documents::Find(const std::string& path, bool aggregated) {
  if (auto kept = built_.find({path, aggregated}); kept != built_.end()) {
    return kept->second;
  }
  Value document = Build(*catalog_, path, aggregated);
  if (!document.is_null()) built_[{path, aggregated}] = document;
  return document;
}

}  // namespace reckon
