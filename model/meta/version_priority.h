// The order in which Kubernetes prefers the versions of a group.

#ifndef RECKON_MODEL_META_VERSION_PRIORITY_H_
#define RECKON_MODEL_META_VERSION_PRIORITY_H_

#include "absl/strings/string_view.h"

namespace reckon {

// v2, v1, v2beta1, v1beta2, v1beta1, v1alpha1, then other names by alphabet.
bool HasHigherPriority(absl::string_view version, absl::string_view other);

}  // namespace reckon

#endif  // RECKON_MODEL_META_VERSION_PRIORITY_H_
