// SETTLE: two actors keep undoing each other's writes to one field.

#ifndef RECKON_SIM_CHECKS_LOG_FIGHTS_H_
#define RECKON_SIM_CHECKS_LOG_FIGHTS_H_

#include <memory>

#include "sim/checks/log/log_check.h"

namespace reckon::sim {

std::unique_ptr<LogCheck> NewFightCheck(const LogFacts& facts,
                                        CheckResults& results);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_LOG_FIGHTS_H_
