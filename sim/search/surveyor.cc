#include "sim/search/surveyor.h"

#include <map>

namespace reckon::sim {

void Surveyor::Note(const Action& action, Choice choice) {
  const bool fills_cache =
      action.type == Action::Type::kRequest && action.hold == ChoiceKind::kLag;
  (fills_cache ? on_informers_ : found_).push_back(std::move(choice));
}

size_t Surveyor::Pick(absl::Span<const Action* const> ready) {
  const Action& action = *ready.front();
  // Alone, a held action would be released at once.
  if (action.hold && ready.size() > 1 && !polling_) {
    Note(action, {.kind = *action.hold, .at = action.id});
  }
  return 0;
}

std::optional<ChoiceKind> Surveyor::Fail(const Action& request,
                                         absl::Span<const ChoiceKind> legal) {
  for (const ChoiceKind kind : legal) {
    Note(request, {.kind = kind, .at = request.id});
  }
  return std::nullopt;
}

std::optional<Choice> Surveyor::Inject(const Action& last, bool idle,
                                       Options options) {
  const std::vector<Choice> legal = options();
  polling_ = legal.empty();
  if (!polling_) ++length_;
  // Between two requests, a process can be stopped anywhere to the same effect.
  const bool after_request =
      last.type == Action::Type::kRequest || last.type == Action::Type::kStep;
  for (const Choice& choice : legal) {
    const bool stops =
        choice.kind == ChoiceKind::kCrash || choice.kind == ChoiceKind::kDepose;
    if (stops && !after_request && last.type != Action::Type::kTurn) continue;
    if (choice.kind == ChoiceKind::kStaleRestart && !idle) continue;
    Note(last, choice);
  }
  return std::nullopt;
}

std::vector<Choice> Surveyor::Choices() const {
  std::map<ChoiceKind, std::vector<const Choice*>> by_kind;
  for (const auto* list : {&found_, &on_informers_}) {
    for (const Choice& choice : *list) by_kind[choice.kind].push_back(&choice);
  }
  std::vector<Choice> choices;
  for (size_t round = 0; choices.size() < found_.size() + on_informers_.size();
       ++round) {
    for (const auto& [kind, of_kind] : by_kind) {
      if (round < of_kind.size()) choices.push_back(*of_kind[round]);
    }
  }
  return choices;
}

}  // namespace reckon::sim
