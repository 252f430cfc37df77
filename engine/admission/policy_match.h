// Which admission policies a request concerns, and with which parameters.

#ifndef RECKON_ENGINE_ADMISSION_POLICY_MATCH_H_
#define RECKON_ENGINE_ADMISSION_POLICY_MATCH_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/admission/admission.h"
#include "model/value.h"

namespace reckon {

// One evaluation that a policy is owed, or why it cannot have one.
struct PolicyCall {
  Value policy;
  Value binding;  // Null if the problem is the policy's own.
  std::string problem;
  const Kind* version = nullptr;  // In which it sees the request.
  Value params;
};

// In order of the bindings' names. `type` is "validating" or "mutating". A
// policy that ignores failures has no problems.
std::vector<PolicyCall> MatchPolicies(const Admission& admission,
                                      absl::string_view type);

// As expressions see it; null for a request at cluster scope.
Value NamespaceObjectOf(const Admission& admission);

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_POLICY_MATCH_H_
