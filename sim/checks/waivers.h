// Applies a scenario's waivers, and writes the one for a finding.

#ifndef RECKON_SIM_CHECKS_WAIVERS_H_
#define RECKON_SIM_CHECKS_WAIVERS_H_

#include <cstddef>
#include <set>

#include "absl/status/status.h"
#include "sim/checks/finding.h"
#include "sim/scenario.h"

namespace reckon::sim {

// Refuses a waiver that names no check.
absl::Status ValidateWaivers(const Scenario& scenario);

bool Accepts(const Waiver& waiver, const Finding& finding);

// Removes the findings of one run that are waived, and those that follow from
// one that is. Gives the places of the waivers that it used.
std::set<size_t> RemoveWaived(const Scenario& scenario, bool fault_free,
                              Findings& findings);

// Whether one fault that brings on either would bring on the other.
bool AreRelated(const Finding& one, const Finding& other);
// Whether `other` only repeats `cause`, in a run with no fault: it has the same
// subject, or is what a status or a workload model makes of it.
bool IsEchoOf(const Finding& cause, const Finding& other);

// It accepts this finding in any run, and none about another object, field or
// actor.
Waiver WaiverFor(const Finding& finding);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_WAIVERS_H_
