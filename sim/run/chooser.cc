#include "sim/run/chooser.h"

#include <algorithm>
#include <map>

namespace reckon::sim {

void GuidedChooser::Release(const Action& action) {
  std::erase_if(left_, [&](const Choice& choice) {
    return IsHold(choice.kind) &&
           (choice.at == action.name || choice.until == action.name);
  });
}

size_t GuidedChooser::Pick(absl::Span<const Action* const> ready) {
  const auto is_free = [&](const Action* action) {
    return std::none_of(left_.begin(), left_.end(), [&](const Choice& choice) {
      return IsHold(choice.kind) && choice.at == action->name;
    });
  };
  const auto free = std::find_if(ready.begin(), ready.end(), is_free);
  const size_t index = free == ready.end() ? 0 : free - ready.begin();
  Release(*ready[index]);
  return index;
}

std::optional<ChoiceKind> GuidedChooser::Fail(
    const Action& request, absl::Span<const ChoiceKind> legal) {
  for (const Choice& choice : left_) {
    if (choice.at == request.name &&
        std::find(legal.begin(), legal.end(), choice.kind) != legal.end()) {
      return choice.kind;
    }
  }
  return std::nullopt;
}

std::optional<Choice> GuidedChooser::Inject(const Action& last, bool idle,
                                            Options options) {
  for (auto choice = left_.begin(); choice != left_.end(); ++choice) {
    if (IsHold(choice->kind) || FailsRequest(choice->kind) ||
        choice->at != last.name) {
      continue;
    }
    const std::vector<Choice> legal = options();
    const auto found = std::find(legal.begin(), legal.end(), *choice);
    if (found == legal.end()) continue;
    left_.erase(choice);
    return *found;
  }
  return std::nullopt;
}

void Surveyor::Note(const Action& action, Choice choice) {
  const bool fills_cache =
      action.type == Action::Type::kRequest && action.hold == ChoiceKind::kLag;
  (fills_cache ? on_informers_ : found_).push_back(std::move(choice));
}

size_t Surveyor::Pick(absl::Span<const Action* const> ready) {
  const Action& action = *ready.front();
  // Alone, a held action would be released at once.
  if (action.hold && ready.size() > 1 && !polling_) {
    Note(action, {.kind = *action.hold, .at = action.name});
  }
  return 0;
}

std::optional<ChoiceKind> Surveyor::Fail(const Action& request,
                                         absl::Span<const ChoiceKind> legal) {
  for (const ChoiceKind kind : legal) {
    Note(request, {.kind = kind, .at = request.name});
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
