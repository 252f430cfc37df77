// The file that configures the workload models.

#ifndef RECKON_CLI_COMMANDS_WORKLOADS_FILE_H_
#define RECKON_CLI_COMMANDS_WORKLOADS_FILE_H_

#include <string>

#include "absl/status/statusor.h"
#include "engine/actors/workloads/config.h"

namespace reckon {

// An error gives the line, and leaves naming the file to the caller.
absl::StatusOr<WorkloadConfig> ReadWorkloadConfig(const std::string& path);

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_WORKLOADS_FILE_H_
