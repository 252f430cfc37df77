// The Kubernetes API of one engine, over plain HTTP requests and answers.

#ifndef RECKON_SERVER_API_API_H_
#define RECKON_SERVER_API_API_H_

#include <functional>
#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "engine/engine.h"
#include "server/api/call.h"
#include "server/api/documents.h"
#include "server/http/message.h"

namespace reckon {

class WatchLines;
class WriteSpacing;

// The product that the User-Agent names: "kubectl" of "kubectl/v1.34.3 (...)".
// It is the actor in the log, and the default field manager.
std::string ActorOf(const HttpRequest& http);

// Knows no socket and no clock. The engine and the webhook caller must outlive
// it and the streams that it gives.
class Api {
 public:
  // `on_failure` hears of each failure of reckon or its storage; the client is
  // answered with a 500. Watches obey `spacing`, which must outlive them.
  explicit Api(Engine& engine, WebhookCaller* webhooks = nullptr,
               std::function<void(const absl::Status&)> on_failure = nullptr,
               const WriteSpacing* spacing = nullptr);

  // The answer to a watch has a stream. A caller with no user may do anything.
  HttpResponse Handle(const HttpRequest& http, Caller caller, absl::Time now);

 private:
  HttpResponse HandleDocument(const HttpRequest& http, const Caller& caller);
  HttpResponse HandleWatch(Call call, absl::Time now);
  ApiStatus RefusalOfUndecoded(const Call& call) const;
  Response AnswerOrFailure(absl::StatusOr<Response> answer) const;

  Engine& engine_;
  WebhookCaller* webhooks_;
  std::function<void(const absl::Status&)> on_failure_;
  const WriteSpacing* spacing_;
  Documents documents_;
  std::shared_ptr<WatchLines> watch_lines_;
};

}  // namespace reckon

#endif  // RECKON_SERVER_API_API_H_
