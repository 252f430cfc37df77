// What ends a search before its budget does.

#ifndef RECKON_SIM_SEARCH_INTERRUPTION_H_
#define RECKON_SIM_SEARCH_INTERRUPTION_H_

#include <string>

namespace reckon::sim {

inline constexpr char kTimeout[] = "the test's timeout";

// For SearchOptions::interruption: the name of a signal that StopSignals has
// caught, or "the test's timeout" when Bazel's TEST_TIMEOUT is nearly up.
// Otherwise empty.
std::string Interruption();

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_INTERRUPTION_H_
