// One exchange of AdmissionReviews with a webhook.

#ifndef RECKON_ENGINE_ADMISSION_WEBHOOK_REVIEW_H_
#define RECKON_ENGINE_ADMISSION_WEBHOOK_REVIEW_H_

#include "absl/strings/string_view.h"
#include "engine/admission/admission.h"
#include "model/api_status.h"
#include "model/value.h"

namespace reckon {

// A request in the version that a webhook asked for.
struct WebhookView {
  const Admission& admission;
  const Kind& kind;
  Value object;
  Value old;
};

// "CREATE", "UPDATE" or "DELETE".
absl::string_view OperationName(Admission::Operation operation);

bool IgnoresFailures(const Value& webhook);

// The review's `request`, without its uid and objects.
Value DescribeRequest(const WebhookView& view);

// Calls the webhook, and gives the JSON patch that it answers with, which is
// empty if it has none or its failure is ignored. Its warnings go to the
// context, and so does the record of a refusal or a failure.
ApiStatusOr<Value> Review(const Value& webhook, const WebhookView& view,
                          bool mutating);

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_WEBHOOK_REVIEW_H_
