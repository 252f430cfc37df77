#include "server/api/route.h"

#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"

namespace reckon {
namespace {

std::optional<Verb> VerbOf(const HttpRequest& http, bool named) {
  if (http.method == "GET") {
    if (named) return Verb::kGet;
    return FlagParameter(http, "watch").value_or(false) ? Verb::kWatch
                                                        : Verb::kList;
  }
  if (http.method == "POST") return Verb::kCreate;
  if (http.method == "PUT") return Verb::kUpdate;
  if (http.method == "PATCH") return Verb::kPatch;
  if (http.method == "DELETE") {
    return named ? Verb::kDelete : Verb::kDeleteCollection;
  }
  return std::nullopt;
}

bool FitsPath(const Request& request) {
  if (request.verb == Verb::kCreate) {
    return request.name.empty() || !request.subresource.empty();
  }
  const bool edits =
      request.verb == Verb::kUpdate || request.verb == Verb::kPatch;
  return !edits || !request.name.empty();
}

}  // namespace

std::optional<Route> RouteOf(const HttpRequest& http) {
  const std::vector<absl::string_view> segments =
      absl::StrSplit(http.path, '/', absl::SkipEmpty());
  absl::Span<const absl::string_view> rest = segments;
  const auto take = [&rest] {
    if (rest.empty()) return std::string();
    const absl::string_view first = rest.front();
    rest.remove_prefix(1);
    return std::string(first);
  };
  Route route;
  Request& request = route.request;
  const std::string root = take();
  if (root == "apis") request.group = take();
  request.version = take();
  if ((root != "api" && root != "apis") || rest.empty()) return std::nullopt;

  const bool old_watch = rest.size() > 1 && rest[0] == "watch";
  if (old_watch) take();
  // Left unnoticed, this would make the resource a Namespace's name.
  const bool lacks_namespace = rest.size() > 1 && rest[0] == "namespaces" &&
                               absl::StrContains(http.path, "/namespaces//");
  if (lacks_namespace) take();
  // A Namespace's own subresources sit where a namespaced resource would.
  if (rest.size() > 2 && rest[0] == "namespaces" && rest[2] != "status" &&
      rest[2] != "finalize") {
    take();
    request.ns = take();
  }
  request.resource = take();
  request.name = take();
  request.subresource = take();

  const std::optional<Verb> verb = VerbOf(http, !request.name.empty());
  request.verb = old_watch ? Verb::kWatch : verb.value_or(Verb::kGet);
  if (lacks_namespace) {
    route.refusal = ApiStatus::BadRequest("Namespace parameter required.");
  } else if ((!rest.empty() && request.subresource != "proxy") ||
             (old_watch && !request.subresource.empty())) {
    route.refusal = ApiStatus::NoSuchResource();
  } else if (!verb || !FitsPath(request) ||
             (old_watch && http.method != "GET")) {
    route.refusal = NoSuchMethod();
  }
  return route;
}

std::optional<bool> FlagParameter(const HttpRequest& http,
                                  absl::string_view name) {
  const std::optional<absl::string_view> text = http.Parameter(name);
  if (!text) return std::nullopt;
  return *text != "0" && !absl::EqualsIgnoreCase(*text, "false");
}

ApiStatus NoSuchMethod() {
  return {405, "MethodNotAllowed",
          "the server does not allow this method on the requested resource",
          Value::Object()};
}

}  // namespace reckon
