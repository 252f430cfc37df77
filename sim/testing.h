// Simulation from GoogleTest. This header brings all that such a test needs.
//
//   TEST(Widget, SurvivesScaling) {
//     EXPECT_TRUE(Survives(LoadScenario("scale.yaml"), Controllers(Register)));
//   }

#ifndef RECKON_SIM_TESTING_H_
#define RECKON_SIM_TESTING_H_

#include <gtest/gtest.h>

#include <string>

#include "absl/status/statusor.h"
#include "model/json.h"
#include "sim/client/helpers.h"
#include "sim/client/outside.h"
#include "sim/controller/controllers.h"
#include "sim/scenario.h"
#include "sim/search/search.h"

namespace reckon::sim {

// Searches for a schedule that breaks the controllers. It holds unless there is
// a failure, or a warning in a strict search. Each gives its seed, its story
// and the command that runs it again, and leaves its log among Bazel's test
// outputs. docs/environment.md lists the variables that change the
// search, or replay a log in its place.
::testing::AssertionResult Survives(const absl::StatusOr<Scenario>& scenario,
                                    const Driver& driver,
                                    SearchOptions options = {});

// A regression test: makes the choices of a saved failure again, on its own
// scenario, and holds unless a check fails or the log's own finding comes
// again. If a fault no longer fires, it is tried nearby.
::testing::AssertionResult SurvivesReplay(const std::string& log_path,
                                          const Driver& driver);
// The same for a scenario with C++ assertions, which no log can hold.
::testing::AssertionResult SurvivesReplay(const std::string& log_path,
                                          const Scenario& scenario,
                                          const Driver& driver);

}  // namespace reckon::sim

#endif  // RECKON_SIM_TESTING_H_
