// The lints that need only the requests of a trace.

#ifndef RECKON_SIM_CHECKS_LINT_H_
#define RECKON_SIM_CHECKS_LINT_H_

#include "sim/checks/check.h"

namespace reckon::sim {

void LintRequests(const Trace& trace, CheckResults& results);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_LINT_H_
