// LEAK: an object outlives its owners, or the parent that a controller seems to
// have made it for.

#ifndef RECKON_SIM_CHECKS_LOG_LEAKS_H_
#define RECKON_SIM_CHECKS_LOG_LEAKS_H_

#include <memory>

#include "sim/checks/log/log_check.h"

namespace reckon::sim {

std::unique_ptr<LogCheck> NewLeakCheck(const LogFacts& facts,
                                       CheckResults& results);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_LOG_LEAKS_H_
