// What a search has tried, and what it has left unjudged.

#ifndef RECKON_SIM_SEARCH_COVERAGE_H_
#define RECKON_SIM_SEARCH_COVERAGE_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/checks/finding.h"
#include "sim/checks/no_effect.h"
#include "sim/variants/variant.h"

namespace reckon::sim {

struct Coverage {
  // Single faults that fired, of those that the fault-free run has room for.
  struct Count {
    std::string description;  // "start", "apply Widget a".
    uint64_t tried = 0;
    uint64_t possible = 0;
  };

  Count Total() const {
    Count total;
    for (const Count& step : steps) {
      total.tried += step.tried;
      total.possible += step.possible;
    }
    return total;
  }

  struct VariantCount {
    uint64_t tried = 0;
    uint64_t possible = 0;
    // Of those tried: their first step was refused, or changed nothing.
    uint64_t refused = 0;
    // With or without faults.
    uint64_t schedules = 0;
    // Whether each that was tried was refused, by its number. Two shards may
    // try the same.
    std::map<uint64_t, bool> refusals;
  };

  struct Field {
    SpecField field;
    StepOutcome outcome = StepOutcome::kUntried;
  };

  Count TotalOfVariants() const {
    Count total;
    for (const auto& [kind, count] : variants) {
      total.tried += count.tried;
      total.possible += count.possible;
    }
    return total;
  }

  // Before the first step, and after each.
  std::vector<Count> steps;
  // The schedules of the scenario itself that were no single fault.
  uint64_t combinations = 0;
  std::map<VariantKind, VariantCount> variants;
  // The fields that edits were generated for, and the most that one showed.
  std::vector<Field> fields;
  // Those that the operator ran as, and what their roles allow and no request
  // needed. Without one, RBAC was not checked.
  std::set<std::string> service_accounts;
  std::vector<std::string> unused_permissions;
  // In how many runs each was skipped.
  std::map<Skip, uint64_t> skipped;
  // What differs between fault-free runs, and so is not compared:
  // "secrets data.password".
  std::vector<std::string> noise;
  // The waivers that accepted a finding, and in how many runs.
  std::map<std::string, uint64_t> waived;
  // The parts of the scenario that matched nothing: "ignore status.pols".
  std::vector<std::string> unmatched;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_COVERAGE_H_
