#include "server/webhook_client.h"

#include <boost/url/parse.hpp>
#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "model/base/check.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr int kHttpsPort = 443;

// The entry of a Service's, slice's or subset's `ports` with this field.
const Value& FindPort(const Value& holder, absl::string_view field,
                      const Value& wanted) {
  static const Value kNone = nullptr;
  for (const Value& port : holder["ports"].items()) {
    if (port[field] == wanted || (port[field].empty() && wanted == "")) {
      return port;
    }
  }
  return kNone;
}

// Points `post` at an address behind a port of a Service, if it has any.
void ChooseEndpoint(const Value& service, const Value& port_name,
                    const State& state, HttpPost& post) {
  const auto offer = [&](const Value& holder, const Value& address) {
    const Value& port = FindPort(holder, "name", port_name)["port"];
    if (!post.host.empty() || port.is_null()) return;
    post.host = address.copy_string();
    post.port = static_cast<int>(port.as_int());
  };
  state.ForEach(
      "endpointslices.discovery.k8s.io", NamespaceOf(service),
      [&](const Value& slice) {
        if (LabelsOf(slice)["kubernetes.io/service-name"] != NameOf(service)) {
          return;
        }
        for (const Value& endpoint : slice["endpoints"].items()) {
          if (endpoint["conditions"]["ready"].as_bool(true)) {
            offer(slice, endpoint["addresses"].item(0));
          }
        }
      });
  const Value& endpoints =
      state.Get({"endpoints", std::string(NamespaceOf(service)),
                 std::string(NameOf(service))});
  for (const Value& subset : endpoints["subsets"].items()) {
    offer(subset, subset["addresses"].item(0)["ip"]);
  }
}

absl::Status AimAtService(const Value& reference, const State& state,
                          HttpPost& post) {
  const std::string name = reference["name"].copy_string();
  const std::string ns = reference["namespace"].copy_string();
  const Value& service = state.Get({"services", ns, name});
  if (service.is_null()) {
    return absl::NotFoundError(
        absl::StrCat("service ", ToJson(name), " not found"));
  }
  post.host = service["spec"]["type"] == "ExternalName"
                  ? service["spec"]["externalName"].copy_string()
                  : "";
  if (const Value& port = FindPort(service["spec"], "port", post.port);
      post.host.empty() && !port.is_null()) {
    ChooseEndpoint(service, port["name"].as_string(), state, post);
  }
  if (!post.host.empty()) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("no endpoints available for service ", ToJson(name)));
}

// A request to the call's URL, or to the name that its Service has in a
// cluster.
absl::StatusOr<HttpPost> Addressed(const WebhookCall& call) {
  const Value& service = call.client_config["service"];
  const std::string text =
      service.is_null()
          ? call.client_config["url"].copy_string()
          : absl::StrCat("https://", service["name"].as_string(), ".",
                         service["namespace"].as_string(),
                         ".svc:", service["port"].as_int(kHttpsPort),
                         service["path"].as_string());
  const auto parsed = boost::urls::parse_uri(text);
  if (!parsed || parsed->scheme_id() != boost::urls::scheme::https) {
    return absl::InvalidArgumentError(
        absl::StrCat(ToJson(text), " is not an https URL"));
  }
  // Go cleans the path, and envtest counts on that: it writes "//path".
  const std::string path(parsed->encoded_path());
  const std::string clean =
      absl::StrJoin(absl::StrSplit(path, '/', absl::SkipEmpty()), "/");
  const int64_t seconds =
      absl::ToInt64Seconds(absl::Ceil(call.timeout, absl::Seconds(1)));
  return HttpPost{
      .host = parsed->host_address(),
      .port = parsed->has_port() ? parsed->port_number() : kHttpsPort,
      .server_name = parsed->host_address(),
      .target = absl::StrCat("/", clean,
                             !clean.empty() && path.back() == '/' ? "/" : "",
                             "?timeout=", seconds, "s"),
      .timeout = call.timeout};
}

absl::StatusOr<Value> ReviewOf(const HttpResponse& answer) {
  constexpr size_t kQuotedBytes = 2048;
  if (answer.code == 404) {
    return absl::NotFoundError(ApiStatus::NoSuchResource().message());
  }
  if (answer.code < 200 || answer.code > 206) {
    return absl::UnavailableError(absl::StrCat(
        "an error on the server (", ToJson(answer.body.substr(0, kQuotedBytes)),
        ") has prevented the request from succeeding"));
  }
  absl::StatusOr<Value> review = ParseJson(answer.body);
  if (review.ok()) return review;
  return absl::InvalidArgumentError(
      absl::StrCat("couldn't get version/kind; json parse error: ",
                   review.status().message()));
}

}  // namespace

absl::StatusOr<HttpPost> WebhookPost(const WebhookCall& call,
                                     const State& state) {
  RECKON_ASSIGN_OR_RETURN(HttpPost post, Addressed(call));
  post.json = ToJson(call.review);
  if (!absl::Base64Unescape(call.client_config["caBundle"].as_string(),
                            &post.trusted)) {
    return absl::InvalidArgumentError("the caBundle is not base64");
  }
  if (const Value& service = call.client_config["service"];
      !service.is_null()) {
    RECKON_RETURN_IF_ERROR(AimAtService(service, state, post));
  }
  return post;
}

absl::StatusOr<Value> WebhookClient::Call(const WebhookCall& call) {
  const absl::StatusOr<HttpPost> post = WebhookPost(call, engine_.state());
  const absl::StatusOr<HttpResponse> answer =
      post.ok() ? transport_.Post(*post) : post.status();
  if (answer.ok()) return ReviewOf(*answer);
  RECKON_ASSIGN_OR_RETURN(const HttpPost named, Addressed(call));
  const std::string url = absl::StrCat(
      "https://", HostAndPort(named.host, named.port), named.target);
  return absl::Status(
      answer.status().code(),
      absl::StrCat("Post ", ToJson(url), ": ", answer.status().message()));
}

}  // namespace reckon
