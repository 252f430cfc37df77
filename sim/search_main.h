// The command line of a program that searches its own controllers.

#ifndef RECKON_SIM_SEARCH_MAIN_H_
#define RECKON_SIM_SEARCH_MAIN_H_

#include <map>
#include <string>

#include "sim/driver.h"

namespace reckon::sim {

// `explore SCENARIO` and `replay LOG`, for the driver that --controllers names;
// with one driver, that flag is not needed. It shards as Bazel or a Kubernetes
// Indexed Job asks. Gives the exit status: 0, 1 for a finding or refused input,
// 2 for wrong usage, 3 if reckon or its storage failed.
int SearchMain(int argc, char** argv,
               const std::map<std::string, const Driver*>& drivers);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_MAIN_H_
