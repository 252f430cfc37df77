// Which webhooks a request concerns.

#ifndef RECKON_ENGINE_ADMISSION_WEBHOOK_MATCH_H_
#define RECKON_ENGINE_ADMISSION_WEBHOOK_MATCH_H_

#include "engine/admission/admission.h"
#include "engine/admission/webhook_review.h"
#include "model/api_status.h"
#include "model/value.h"

namespace reckon {

// The version in which the webhook's rules ask to see the request, if its
// selectors agree; else null.
ApiStatusOr<const Kind*> MatchWebhook(const Value& webhook,
                                      const Admission& admission);

// Whether its matchConditions hold. One that cannot be evaluated refuses the
// request or skips the webhook, as its failurePolicy says.
ApiStatusOr<bool> MeetsConditions(const Value& webhook,
                                  const WebhookView& view);

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_WEBHOOK_MATCH_H_
