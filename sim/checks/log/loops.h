// SETTLE: an object is written without pause, or a write is refused again and
// again.

#ifndef RECKON_SIM_CHECKS_LOG_LOOPS_H_
#define RECKON_SIM_CHECKS_LOG_LOOPS_H_

#include <memory>

#include "sim/checks/log/log_check.h"

namespace reckon::sim {

std::unique_ptr<LogCheck> NewLoopCheck(const LogFacts& facts,
                                       CheckResults& results);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_LOG_LOOPS_H_
