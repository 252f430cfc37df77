// The annotation that a definition in one of Kubernetes' own groups needs.

#ifndef RECKON_ENGINE_CRD_APPROVAL_H_
#define RECKON_ENGINE_CRD_APPROVAL_H_

#include <string>

#include "model/value.h"

namespace reckon {

inline constexpr char kApprovalAnnotation[] = "api-approved.kubernetes.io";

struct Approval {
  enum class State { kNotNeeded, kMissing, kInvalid, kBypassed, kApproved };

  State state = State::kNotNeeded;
  std::string reason;  // Of the definition's condition.
  std::string message;
};

Approval ApprovalOf(const Value& definition);

}  // namespace reckon

#endif  // RECKON_ENGINE_CRD_APPROVAL_H_
