// What admission and conversion webhooks have in common.

#ifndef RECKON_MODEL_META_WEBHOOK_CONFIG_H_
#define RECKON_MODEL_META_WEBHOOK_CONFIG_H_

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "model/meta/field_error.h"
#include "model/value.h"

namespace reckon {

// A clientConfig: either an https URL or a reference to a Service.
void ValidateClientConfig(const Value& config, const FieldPath& path,
                          FieldErrors& errors);

// The first of a webhook's review versions that is v1 or v1beta1, or empty.
absl::string_view ReviewVersionOf(const Value& versions);

// That an answer repeats the review's type, and its uid. v1beta1 asks neither.
absl::Status CheckReviewType(const Value& review, const Value& answer);
absl::Status CheckReviewUid(const Value& review, const Value& answer);

}  // namespace reckon

#endif  // RECKON_MODEL_META_WEBHOOK_CONFIG_H_
