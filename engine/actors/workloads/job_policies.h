// Reads a Job's failure and success policies.

#ifndef RECKON_ENGINE_ACTORS_WORKLOADS_JOB_POLICIES_H_
#define RECKON_ENGINE_ACTORS_WORKLOADS_JOB_POLICIES_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/actors/workloads/interval_set.h"
#include "model/value.h"

namespace reckon {

// "0-2,5" and back. Indexes from `end` on are left out.
IntervalSet ParseIndexes(absl::string_view text, int64_t end);
std::string FormatIndexes(const IntervalSet& indexes);
int64_t CountOf(const IntervalSet& indexes);

// What a Job does about a Pod that has failed.
struct FailureAction {
  Value action = "Count";  // Or Ignore, FailIndex or FailJob.
  std::string message;     // Names the rule, if one matches.
};
FailureAction ActionFor(const Value& job_spec, const Value& failed_pod);

// The position of the first rule of the success policy that is met.
std::optional<size_t> MetSuccessRule(const Value& job_spec,
                                     const IntervalSet& succeeded);

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_WORKLOADS_JOB_POLICIES_H_
