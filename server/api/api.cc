#include "server/api/api.h"

#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "engine/actor_parts.h"
#include "engine/auth/auth.h"
#include "server/api/watch_stream.h"

namespace reckon {

std::string ActorOf(const HttpRequest& http) {
  return ProgramIn(http.Header("User-Agent"));
}

Api::Api(Engine& engine, WebhookCaller* webhooks,
         std::function<void(const absl::Status&)> on_failure,
         const WriteSpacing* spacing)
    : engine_(engine),
      webhooks_(webhooks),
      on_failure_(std::move(on_failure)),
      spacing_(spacing),
      watch_lines_(std::make_shared<WatchLines>()) {}

HttpResponse Api::Handle(const HttpRequest& http, Caller caller,
                         absl::Time now) {
  std::optional<Route> route = RouteOf(http);
  if (!route) return HandleDocument(http, caller);
  Call call = DecodeCall(http, *std::move(route), engine_.catalog());
  call.request.caller = std::move(caller);
  // The actor may say more than the default field manager does. An apply has no
  // default.
  std::string& manager = call.request.options.field_manager;
  if (manager.empty() && call.request.patch_type != PatchType::kApply &&
      call.request.caller.user &&
      WithoutPart(call.request.caller.actor) != ActorOf(http))
    manager = ActorOf(http);
  if (!call.refusal.ok()) {
    return EncodeAnswer(call, Response::Refusal(RefusalOfUndecoded(call)), now);
  }
  if (call.request.verb == Verb::kWatch) {
    return HandleWatch(std::move(call), now);
  }
  return EncodeAnswer(
      call, AnswerOrFailure(engine_.Handle(call.request, webhooks_)), now);
}

HttpResponse Api::HandleDocument(const HttpRequest& http,
                                 const Caller& caller) {
  if (caller.user && engine_.settings().authorize && !IsPublicPath(http.path)) {
    const ApiStatus denial =
        AuthorizePath(*caller.user, absl::AsciiStrToLower(http.method),
                      http.path, {engine_.state(), engine_.settings()});
    if (!denial.ok()) return EncodeRefusal(denial);
  }
  return documents_.Answer(http, engine_.catalog());
}

HttpResponse Api::HandleWatch(Call call, absl::Time now) {
  Watch watch;
  const Response opened =
      AnswerOrFailure(engine_.OpenWatch(call.request, watch));
  if (!opened.ok()) return EncodeAnswer(call, opened, now);
  HttpResponse response{.content_type = kJsonType};
  AddWarnings(opened.warnings, response);
  response.stream =
      std::make_unique<WatchStream>(engine_, webhooks_, spacing_, watch_lines_,
                                    std::move(call), std::move(watch), now);
  return response;
}

// The real server authorizes before it decodes, and finds the object before it
// reads a patch.
ApiStatus Api::RefusalOfUndecoded(const Call& call) const {
  const Request& request = call.request;
  if (request.caller.user && engine_.settings().authorize) {
    const ApiStatus denial =
        Authorize(request, Policy(engine_.state(), engine_.settings()));
    if (!denial.ok()) return denial;
  }
  if (call.refusal.code() == 400 && request.verb == Verb::kPatch &&
      request.patch_type != PatchType::kApply &&
      !engine_.settings().release.Since(35) &&
      engine_.state()
          .Get(call.kind->KeyOf(request.ns, request.name))
          .is_null()) {
    return ApiStatus::NotFound(call.kind->AsResource(request.name));
  }
  return call.refusal;
}

Response Api::AnswerOrFailure(absl::StatusOr<Response> answer) const {
  if (answer.ok()) return *std::move(answer);
  if (on_failure_) on_failure_(answer.status());
  return Response::Refusal(ApiStatus::Internal(answer.status().message()));
}

}  // namespace reckon
