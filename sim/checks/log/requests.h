// LINT and FORBIDDEN, by the checks of a simulated run. They read a trace,
// which is made here a stretch at a time, so that memory follows the live
// objects.

#ifndef RECKON_SIM_CHECKS_LOG_REQUESTS_H_
#define RECKON_SIM_CHECKS_LOG_REQUESTS_H_

#include <memory>

#include "sim/checks/log/log_check.h"

namespace reckon::sim {

std::unique_ptr<LogCheck> NewRequestCheck(const LogFacts& facts,
                                          CheckResults& results);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_LOG_REQUESTS_H_
