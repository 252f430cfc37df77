#include "drivers/command/relay.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "model/base/check.h"
#include "server/api/api.h"
#include "server/api/call.h"
#include "server/http/openssl.h"
#include "server/http/tls.h"
#include "server/kubeconfig.h"

namespace reckon {

struct Relay::Exchange {
  auto Order() const {
    const Request& request = call.request;
    return std::tie(request.group, request.resource, request.ns, request.name,
                    request.subresource, request.verb);
  }

  Call call;
  std::optional<HttpResponse> answer;

  // Only for a watch.
  std::string unsent;
  bool has_events = false;
  bool ended = false;
  bool closed = false;
};

class Relay::WatchBody final : public BodyStream {
 public:
  explicit WatchBody(std::shared_ptr<Exchange> watch)
      : watch_(std::move(watch)),
        deadline_(absl::Now() +
                  watch_->call.timeout.value_or(absl::InfiniteDuration())) {}
  ~WatchBody() override { watch_->closed = true; }

  Piece Next(absl::Time now) override {
    return {.bytes = std::exchange(watch_->unsent, {}),
            .last = watch_->ended || now >= deadline_,
            .next = deadline_};
  }

 private:
  const std::shared_ptr<Exchange> watch_;
  const absl::Time deadline_;
};

absl::StatusOr<std::string> Relay::Listen() {
  ListenOptions options;
  const ServingCertificate made = NewServingCertificate(options.address);
  options.tls = {.certificate = made.certificate, .key = made.key};
  token_ = NewSecret();
  RECKON_ASSIGN_OR_RETURN(const int port,
                          transport_.Listen(options, [this](const auto& http) {
                            return Handle(http);
                          }));
  return KubeconfigText("https://" + HostAndPort(options.address, port),
                        made.authority, token_);
}

HttpResponse Relay::Handle(const HttpRequest& http) {
  const bool admitted = http.Header("Authorization") == "Bearer " + token_;
  if (closing_ || !(admitted || IsPublicPath(http.path))) {
    return EncodeRefusal({401, "Unauthorized", "Unauthorized"});
  }
  contacted_ |= admitted;
  std::optional<Route> route = RouteOf(http);
  if (!route) return AnswerDiscovery(http);
  const auto exchange = std::make_shared<Exchange>();
  Call& call = exchange->call;
  call = DecodeCall(http, *std::move(route), wire_.AllKinds());
  if (!call.refusal.ok()) {
    return EncodeAnswer(call, Response::Refusal(call.refusal), wire_.Now());
  }
  // A real server takes the field manager from User-Agent. The engine's default
  // would be the program's name.
  Request& request = call.request;
  if (request.options.field_manager.empty() &&
      request.patch_type != PatchType::kApply) {
    request.options.field_manager = ActorOf(http);
  }
  arrived_.push_back(exchange);
  while (!exchange->answer && transport_.Sleep(absl::InfiniteFuture())) {
  }
  HttpResponse response = std::exchange(exchange->answer, std::nullopt)
                              .value_or(HttpResponse::Text(503, "stopped\n"));
  if (request.verb == Verb::kWatch && response.code == 200) {
    response.stream = std::make_unique<WatchBody>(exchange);
  }
  return response;
}

HttpResponse Relay::AnswerDiscovery(const HttpRequest& http) {
  discovery_was_faulty_ = wire_.DiscoveryIsFaulty();
  if (wire_.FailsDiscovery()) {
    return EncodeRefusal(
        {503, "ServiceUnavailable",
         "the server is currently unable to handle the request"});
  }
  return documents_.Answer(http, wire_.Discover());
}

std::vector<Request> Relay::Forward() {
  std::erase_if(open_, [&](const auto& entry) {
    if (entry.second->closed) wire_.EndWatch(entry.first);
    return entry.second->closed;
  });
  std::stable_sort(
      arrived_.begin(), arrived_.end(),
      [](const auto& a, const auto& b) { return a->Order() < b->Order(); });
  std::vector<Request> requests;
  for (const auto& exchange : std::exchange(arrived_, {})) {
    requests.push_back(exchange->call.request);
    open_.emplace(wire_.Send(requests.back()), exchange);
  }
  return requests;
}

Request Relay::Answer(sim::CallId call, const Response& response) {
  const std::shared_ptr<Exchange> exchange = open_.at(call);
  if (exchange->call.request.verb == Verb::kWatch && response.ok()) {
    exchange->answer = HttpResponse{.content_type = kJsonType};
    AddWarnings(response.warnings, *exchange->answer);
  } else {
    exchange->answer = EncodeAnswer(exchange->call, response, wire_.Now());
    open_.erase(call);
  }
  transport_.Wake();
  return exchange->call.request;
}

Request Relay::ResetConnection(sim::CallId call) {
  const std::shared_ptr<Exchange> exchange = open_.extract(call).mapped();
  exchange->answer = HttpResponse{.code = Transport::kResetConnection};
  transport_.Wake();
  return exchange->call.request;
}

Request Relay::Deliver(sim::CallId watch, const WatchEvent& event) {
  Exchange& exchange = *open_.at(watch);
  AppendWatchEvent(exchange.call, event,
                   !std::exchange(exchange.has_events, true), wire_.Now(),
                   exchange.unsent);
  transport_.Wake();
  return exchange.call.request;
}

Request Relay::EndWatch(sim::CallId watch) {
  const std::shared_ptr<Exchange> exchange = open_.extract(watch).mapped();
  exchange->ended = true;
  transport_.Wake();
  return exchange->call.request;
}

}  // namespace reckon
