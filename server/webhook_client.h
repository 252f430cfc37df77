// Calls webhooks over TLS.

#ifndef RECKON_SERVER_WEBHOOK_CLIENT_H_
#define RECKON_SERVER_WEBHOOK_CLIENT_H_

#include "absl/status/statusor.h"
#include "engine/engine.h"
#include "engine/state.h"
#include "engine/webhook_caller.h"
#include "server/http/transport.h"

namespace reckon {

// The request that makes a call. With no cluster network, a Service is reached
// at its external name, or at the first ready address of its EndpointSlices or
// Endpoints in `state`.
absl::StatusOr<HttpPost> WebhookPost(const WebhookCall& call,
                                     const State& state);

// Must be called on one of the transport's fibers, which alone it suspends.
class WebhookClient final : public WebhookCaller {
 public:
  WebhookClient(Transport& transport, const Engine& engine)
      : transport_(transport), engine_(engine) {}

  absl::StatusOr<Value> Call(const WebhookCall& call) override;

 private:
  Transport& transport_;
  const Engine& engine_;
};

}  // namespace reckon

#endif  // RECKON_SERVER_WEBHOOK_CLIENT_H_
