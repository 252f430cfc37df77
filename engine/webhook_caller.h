// How the engine reaches a webhook. Replay never does.

#ifndef RECKON_ENGINE_WEBHOOK_CALLER_H_
#define RECKON_ENGINE_WEBHOOK_CALLER_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "model/value.h"

namespace reckon {

struct WebhookCall {
  Value client_config;  // Its `url` or `service`, and `caBundle`.
  Value review;         // An AdmissionReview or a ConversionReview.
  absl::Duration timeout;
};

class WebhookCaller {
 public:
  virtual ~WebhookCaller() = default;

  // The answering review, or why there is none. It may suspend the calling
  // fiber, and other requests may use the engine meanwhile.
  virtual absl::StatusOr<Value> Call(const WebhookCall& call) = 0;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_WEBHOOK_CALLER_H_
