#include "sim/search/run_shape.h"

namespace reckon::sim {

RunShape::RunShape(const Scenario& scenario, const Trace& trace,
                   const std::vector<SurveyedAction>& surveyed)
    : faults(RankSingleFaults(scenario, trace, surveyed)) {
  for (size_t position = 0; position < surveyed.size(); ++position) {
    const Action& action = surveyed[position].action;
    if (action.type == Action::Type::kStep) positions.push_back(position);
    actions.insert(action.id);
    sites.insert(SiteOf(action.id));
  }
  positions.push_back(surveyed.size());
}

const SingleFault& RunShape::DrawFault(Random& random) const {
  return faults[random.Below(1 +
                             random.Below(1 + random.Below(faults.size())))];
}

ActionId RunShape::SiteOf(const ActionId& action) {
  return {action.verb,
          action.process,
          action.actor,
          {action.key.resource},
          action.subresource};
}

ChoiceKind DrawKind(absl::Span<const ChoiceKind> kinds, Random& random) {
  while (true) {
    const ChoiceKind kind = kinds[random.Below(kinds.size())];
    if (random.Below(CostOf(kind)) == 0) return kind;
  }
}

}  // namespace reckon::sim
