// STUCK: a finalizer holds an object for longer than a controller may take.

#ifndef RECKON_SIM_CHECKS_LOG_STUCK_DELETIONS_H_
#define RECKON_SIM_CHECKS_LOG_STUCK_DELETIONS_H_

#include <memory>

#include "sim/checks/log/log_check.h"

namespace reckon::sim {

std::unique_ptr<LogCheck> NewStuckCheck(const LogFacts& facts,
                                        CheckResults& results);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_LOG_STUCK_DELETIONS_H_
