// Lets a request be decided again without calling its webhooks again.

#ifndef RECKON_ENGINE_DECIDE_REMEMBERING_CALLER_H_
#define RECKON_ENGINE_DECIDE_REMEMBERING_CALLER_H_

#include <vector>

#include "engine/webhook_caller.h"

namespace reckon {

class RememberingCaller final : public WebhookCaller {
 public:
  // With no `caller`, every call fails.
  explicit RememberingCaller(WebhookCaller* caller) : caller_(caller) {}

  // Only answers from before this may be repeated, since within one attempt an
  // equal call is a second call.
  void StartAttempt() { earlier_ = calls_.size(); }

  absl::StatusOr<Value> Call(const WebhookCall& call) override {
    for (size_t i = 0; i < earlier_; ++i) {
      const auto& [asked, answer] = calls_[i];
      if (asked.client_config == call.client_config &&
          asked.review == call.review)
        return answer;
    }
    if (caller_ == nullptr)
      return absl::UnavailableError(
          "webhooks are called only under `reckon serve`");
    absl::StatusOr<Value> answer = caller_->Call(call);
    calls_.emplace_back(call, answer);
    return answer;
  }

 private:
  WebhookCaller* caller_;
  std::vector<std::pair<WebhookCall, absl::StatusOr<Value>>> calls_;
  size_t earlier_ = 0;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_DECIDE_REMEMBERING_CALLER_H_
