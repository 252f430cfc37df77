// Lists of resources, such as {"cpu": "100m"}.

#ifndef RECKON_MODEL_QUOTA_AMOUNTS_H_
#define RECKON_MODEL_QUOTA_AMOUNTS_H_

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// Each has the resources of both.
Value SumOfAmounts(const Value& left, const Value& right);
Value MaxOfAmounts(const Value& left, const Value& right);

// The most that a Pod needs at one time, without its overhead. `type` is
// "requests" or "limits".
Value PodAmounts(const Value& pod_spec, absl::string_view type);

// Whether it is a third party's, such as "example.com/gpu".
bool IsExtendedResource(absl::string_view name);

}  // namespace reckon

#endif  // RECKON_MODEL_QUOTA_AMOUNTS_H_
