// The plugin MutatingAdmissionPolicy.

#ifndef RECKON_ENGINE_ADMISSION_MUTATING_POLICIES_H_
#define RECKON_ENGINE_ADMISSION_MUTATING_POLICIES_H_

#include <set>
#include <string>

#include "engine/admission/admission.h"

namespace reckon {

struct PolicyCall;

// The policies of one request, which may go through admission twice.
class MutatingPolicies {
 public:
  explicit MutatingPolicies(Admission& admission) : admission_(admission) {}

  // Applies those that match, in order of name. The second time it applies only
  // those that ran before and asked to see later changes.
  ApiStatus Run();
  // Whether any has been applied, even to no effect.
  bool applied() const { return applied_; }

 private:
  // A failure that the policy may ignore is added to `failures`.
  ApiStatus Call(const PolicyCall& call, std::vector<std::string>& failures);

  Admission& admission_;
  bool is_second_round_ = false;
  bool applied_ = false;
  std::set<std::string> owed_second_call_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_MUTATING_POLICIES_H_
