// The flags that every command line for a search has, whatever parses it.

#ifndef RECKON_SIM_SEARCH_FLAGS_H_
#define RECKON_SIM_SEARCH_FLAGS_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "sim/search/report.h"

namespace reckon::sim {

struct SearchFlag {
  const char* name;
  const char* value_name;  // Null if it takes no value.
  const char* help;
  // The environment variable that stands in for it, if any.
  const char* variable = nullptr;
};
absl::Span<const SearchFlag> SearchFlags();

struct SearchJob {
  SearchOptions options;
  // Where the results go; empty for nowhere.
  std::string log;
  std::string logs;
  std::string json;
  std::string junit;
};

// `typed` gives a flag's value, any text for one that takes none, and nothing
// if it is absent. An error is one of usage.
absl::StatusOr<SearchJob> ReadSearchFlags(
    const std::function<std::string(const char* name)>& typed,
    SearchOptions defaults = {});

// Searches, prints the report and saves the results, also after Ctrl-C. Gives
// the exit status: 0 if all is well, 1 for a finding, and 128 plus the signal
// for an interrupted search that found nothing. The command that replays a
// failure is `program`, the words that name the failure, and `tail`, which must
// be quoted for a shell.
absl::StatusOr<int> RunSearchJob(const SearchJob& job, const Scenario& scenario,
                                 const std::string& scenario_path,
                                 const Driver& driver,
                                 const std::string& program,
                                 const std::string& tail);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_FLAGS_H_
