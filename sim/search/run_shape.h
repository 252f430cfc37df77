// What the fault-free run showed of a scenario, for choosers to aim by.

#ifndef RECKON_SIM_SEARCH_RUN_SHAPE_H_
#define RECKON_SIM_SEARCH_RUN_SHAPE_H_

#include <cstddef>
#include <set>
#include <vector>

#include "model/random.h"
#include "sim/search/single_faults.h"

namespace reckon::sim {

struct RunShape {
  RunShape() = default;
  RunShape(const Scenario& scenario, const Trace& trace,
           const std::vector<SurveyedAction>& surveyed);

  // One of the single faults, more likely the earlier it is ranked. There must
  // be some.
  const SingleFault& DrawFault(Random& random) const;

  // Who did what to which resource.
  static ActionId SiteOf(const ActionId& action);

  std::vector<SingleFault> faults;
  // How many actions came before each step, and then in all.
  std::vector<size_t> positions;
  std::set<ActionId> actions;
  std::set<ActionId> sites;
};

// One of the kinds, more likely the less it costs. There must be some.
ChoiceKind DrawKind(absl::Span<const ChoiceKind> kinds, Random& random);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_RUN_SHAPE_H_
