// What objects use of a ResourceQuota. A `resource` is "pods", or with its
// group "deployments.apps".

#ifndef RECKON_MODEL_QUOTA_USAGE_H_
#define RECKON_MODEL_QUOTA_USAGE_H_

#include <string>

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// The resource whose objects use what a quota's entry names: "pods" for
// "limits.cpu". Empty if none does.
std::string ResourceCountedBy(absl::string_view entry);

// By the names of a quota's entries.
Value QuotaUsageOf(absl::string_view resource, const Value& object);
// The same for one container's requests and limits.
Value QuotaUsageOfResources(const Value& resources);

// Whether the object is in each of the quota's scopes.
bool IsInQuotaScopes(const Value& quota, absl::string_view resource,
                     const Value& object);

}  // namespace reckon

#endif  // RECKON_MODEL_QUOTA_USAGE_H_
