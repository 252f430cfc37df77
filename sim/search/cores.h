// How many workers a machine has room for.

#ifndef RECKON_SIM_SEARCH_CORES_H_
#define RECKON_SIM_SEARCH_CORES_H_

#include <string>

namespace reckon::sim {

// The cores that this process may run on, or fewer if its container has a CPU
// limit. `cgroup` is where the container's own control group is mounted.
int AvailableCores(const std::string& cgroup = "/sys/fs/cgroup");

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_CORES_H_
