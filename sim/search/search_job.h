// A search as a command runs it: with its outputs, signals and exit status.

#ifndef RECKON_SIM_SEARCH_SEARCH_JOB_H_
#define RECKON_SIM_SEARCH_SEARCH_JOB_H_

#include <string>

#include "absl/status/statusor.h"
#include "sim/search/report.h"

namespace reckon::sim {

struct SearchJob {
  SearchOptions options;
  // Where the results go; empty for nowhere.
  std::string log;
  std::string logs;
  std::string json;
  std::string junit;
};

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

#endif  // RECKON_SIM_SEARCH_SEARCH_JOB_H_
