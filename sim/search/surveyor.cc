#include "sim/search/surveyor.h"

namespace reckon::sim {

SurveyedAction& Surveyor::EntryOf(const Action& action) {
  if (actions_.empty() || actions_.back().action.rank != action.rank) {
    steps_ += action.type == Action::Type::kStep;
    actions_.push_back({action, steps_});
  }
  return actions_.back();
}

size_t Surveyor::Pick(absl::Span<const Action* const> ready) {
  const size_t index = GuidedChooser::Pick(ready);
  const Action& action = *ready[index];
  // Alone, a held action would be released at once.
  if (!action.routine && action.hold && ready.size() > 1) {
    EntryOf(action).choices.push_back({.kind = *action.hold, .at = action.id});
  }
  return index;
}

std::optional<ChoiceKind> Surveyor::Fail(const Action& request,
                                         absl::Span<const ChoiceKind> legal) {
  for (const ChoiceKind kind : legal) {
    if (!request.routine)
      EntryOf(request).choices.push_back({.kind = kind, .at = request.id});
  }
  return GuidedChooser::Fail(request, legal);
}

std::optional<Choice> Surveyor::BeforeStart(const Action& start,
                                            Options options) {
  for (Choice& choice : options())
    EntryOf(start).choices.push_back(std::move(choice));
  return GuidedChooser::BeforeStart(start, options);
}

void Surveyor::Observe(const Action& action, const ActionOutcome& outcome) {
  changed_since_idle_ |= outcome.changed;
  if (!action.routine) EntryOf(action).outcome = outcome;
}

std::optional<Choice> Surveyor::Inject(const Action& last, bool idle,
                                       Options options) {
  const bool settles = idle && std::exchange(changed_since_idle_, false);
  if (settles || (!last.routine && last.type != Action::Type::kClock)) {
    SurveyedAction& entry = EntryOf(last);
    entry.settles |= settles;
    for (Choice& choice : options()) entry.choices.push_back(std::move(choice));
  }
  return GuidedChooser::Inject(last, idle, options);
}

}  // namespace reckon::sim
