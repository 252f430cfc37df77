// The RECKON_* environment variables, which change the search of a test.

#ifndef RECKON_SIM_SEARCH_VARIABLES_H_
#define RECKON_SIM_SEARCH_VARIABLES_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "sim/search/search.h"

namespace reckon::sim {

// `otherwise` if it is not set, or empty.
std::string Variable(const char* name, absl::string_view otherwise = "");
// Leaves `number` alone if the variable is not set.
absl::Status ReadNumber(const char* name, uint64_t& number);
// Applies RECKON_SEEDS and RECKON_SHARD, or RECKON_SEED in place of both.
absl::Status ReadSeedVariables(SearchOptions& options);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_VARIABLES_H_
