// Watches a run, and notes each action with the faults that could strike there.

#ifndef RECKON_SIM_SEARCH_SURVEYOR_H_
#define RECKON_SIM_SEARCH_SURVEYOR_H_

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "sim/run/chooser.h"

namespace reckon::sim {

struct SurveyedAction {
  Action action;
  size_t steps = 0;  // How many the user had taken, this one included.
  ActionOutcome outcome;
  // Whether nothing was ready after it, for the first time since a change.
  bool settles = false;
  std::vector<Choice> choices;
};

// It makes only the choices that it is given, and leaves out routine actions.
class Surveyor final : public GuidedChooser {
 public:
  explicit Surveyor(std::vector<Choice> choices = {})
      : GuidedChooser(std::move(choices)) {}

  size_t Pick(absl::Span<const Action* const> ready) override;
  std::optional<ChoiceKind> Fail(const Action& request,
                                 absl::Span<const ChoiceKind> legal) override;
  std::optional<Choice> BeforeStart(const Action& start,
                                    Options options) override;
  void Observe(const Action& action, const ActionOutcome& outcome) override;
  std::optional<Choice> Inject(const Action& last, bool idle,
                               Options options) override;

  std::vector<SurveyedAction> TakeActions() { return std::move(actions_); }

 private:
  SurveyedAction& EntryOf(const Action& action);

  std::vector<SurveyedAction> actions_;
  size_t steps_ = 0;
  bool changed_since_idle_ = false;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_SURVEYOR_H_
