// Turns a search's causes into what its report tells: each is shrunk, run again
// and told from its log, and those that prove to be one are merged.

#ifndef RECKON_SIM_SEARCH_EXPLAIN_H_
#define RECKON_SIM_SEARCH_EXPLAIN_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "sim/search/causes.h"
#include "sim/search/search.h"
#include "sim/search/simulator.h"
#include "sim/search/workers.h"

namespace reckon::sim {

// Adds to the report's failures, warnings and notes. `may_shrink` is asked
// often.
absl::Status Explain(const Causes& causes, const Workers::Losses& losses,
                     Simulator& simulator, const SearchOptions& options,
                     const std::function<bool()>& may_shrink, Report& report);

// Sets the failure's story and logs from a run that shows its finding.
absl::Status Illustrate(const Run& run, const Simulator& simulator,
                        Failure& failure);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_EXPLAIN_H_
