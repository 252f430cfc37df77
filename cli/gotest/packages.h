// Which packages `reckon test` takes a pattern such as ./... to mean.

#ifndef RECKON_CLI_GOTEST_PACKAGES_H_
#define RECKON_CLI_GOTEST_PACKAGES_H_

#include <optional>
#include <string>
#include <vector>

#include "cli/gotest/arguments.h"

namespace reckon {

// Where `reckon init` puts a Go test, which may be a module of its own.
inline constexpr char kSimulationDirectory[] = "test/simulation";

struct GoTestRuns {
  // For the directory's module; absent if none of its packages was named.
  std::optional<GoTestArguments> here;
  // For the simulation test, if that has a module of its own and was named.
  std::optional<GoTestArguments> simulation;
  // The packages of end-to-end tests that a pattern would have run.
  std::vector<std::string> left_out;
};

// End-to-end tests build images and use a real cluster, so they are left out
// as kubebuilder's `make test` leaves them out: by "e2e" in their path.
GoTestRuns PlanGoTestRuns(const GoTestArguments& given);

}  // namespace reckon

#endif  // RECKON_CLI_GOTEST_PACKAGES_H_
