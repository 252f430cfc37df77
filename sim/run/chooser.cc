#include "sim/run/chooser.h"

#include <algorithm>

namespace reckon::sim {

void GuidedChooser::Release(const Action& action) {
  std::erase_if(left_, [&](const Choice& choice) {
    return IsHold(choice.kind) &&
           (choice.at == action.id || choice.until == action.id);
  });
}

size_t GuidedChooser::Pick(absl::Span<const Action* const> ready) {
  const auto is_free = [&](const Action* action) {
    return std::none_of(left_.begin(), left_.end(), [&](const Choice& choice) {
      return IsHold(choice.kind) && choice.at == action->id;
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
    if (choice.at == request.id &&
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
        choice->at != last.id) {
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

}  // namespace reckon::sim
