// Which webhooks and admission policies a request concerns.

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

// The same for a policy's matchConstraints or a binding's matchResources.
ApiStatusOr<const Kind*> MatchResources(const Value& criteria,
                                        const Admission& admission);

// The request, with its objects converted to that version.
ApiStatusOr<WebhookView> ViewIn(const Kind& kind, const Admission& admission);

// Passes over a Scale or the like, which has one version.
ApiStatusOr<Value> ConvertForAdmission(const Value& object, const Kind& from,
                                       const Kind& to, Context& context);
// Whether it is the resource's own object, and not a Scale or the like.
bool IsOfKind(const Value& object, const Kind& kind);

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_WEBHOOK_MATCH_H_
