// The flags that every command line for a search has, whatever parses it.

#ifndef RECKON_SIM_SEARCH_FLAGS_H_
#define RECKON_SIM_SEARCH_FLAGS_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sim/search/search_job.h"

namespace reckon::sim {

struct SearchFlag {
  const char* name;
  const char* value_name;  // Null if it takes no value.
  const char* help;
  // What Bazel sets in its place, if anything.
  const char* variable = nullptr;
};
std::vector<SearchFlag> SearchFlags();

// `typed` gives a flag's value, any text for one that takes none, and nothing
// if it is absent. An error is one of usage.
absl::StatusOr<SearchJob> ReadSearchFlags(
    const std::function<std::string(const char* name)>& typed,
    SearchOptions defaults = {});

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_FLAGS_H_
