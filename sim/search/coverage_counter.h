// Adds up a search's coverage from its runs.

#ifndef RECKON_SIM_SEARCH_COVERAGE_COUNTER_H_
#define RECKON_SIM_SEARCH_COVERAGE_COUNTER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "sim/search/coverage.h"
#include "sim/search/simulator.h"

namespace reckon::sim {

class CoverageCounter {
 public:
  // The simulator must outlive this. Its fault-free run counts at once.
  explicit CoverageCounter(Simulator& simulator);

  // `seed` is absent for a run that is no schedule of the search.
  void Add(std::optional<uint64_t> seed, const RunSummary& summary);
  Coverage Result() const;
  // `field` is as Variant::field.
  StepOutcome OutcomeOf(size_t field) const {
    return coverage_.fields[field].outcome;
  }

 private:
  void AddSkip(const Skip& skip);
  void AddVariant(const RunSummary& summary);

  Simulator& simulator_;
  Coverage coverage_;
  std::map<size_t, uint64_t> used_waivers_;  // In how many runs.
  std::set<std::string> matched_paths_;
  std::set<Permission> used_permissions_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_COVERAGE_COUNTER_H_
