#include "sim/search/cores.h"

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <fstream>

namespace reckon::sim {

int AvailableCores(const std::string& cgroup) {
  cpu_set_t set;
  const int cores =
      sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
  // Without a limit, the quota is "max".
  int64_t quota = 0;
  int64_t period = 0;
  std::ifstream(cgroup + "/cpu.max") >> quota >> period;
  if (quota <= 0 || period <= 0) return cores;
  return static_cast<int>(std::min<int64_t>(cores, (quota - 1) / period + 1));
}

}  // namespace reckon::sim
