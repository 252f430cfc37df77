// The user of a scenario, who takes its steps.

#ifndef RECKON_SIM_RUN_SCRIPT_H_
#define RECKON_SIM_RUN_SCRIPT_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "sim/run/world.h"

namespace reckon::sim {

class Script {
 public:
  explicit Script(World& world);

  bool done() const { return next_ == end_; }
  // Counts from 1.
  size_t number() const { return next_ + 1; }
  // Set while the next step is a wait, or waits for a condition.
  std::optional<absl::Time> WaitsUntil() const;
  // Whether the next step follows a wait, and so needs no settling first.
  bool HasWaited() const;
  // The objects of the next request, if that would mean now what it means once
  // the system has settled: they are there to change, or free to make.
  std::vector<ObjectKey> EarlyTargets() const;

  // The next step, as an action.
  Action NextAction();
  // The faults that its request may meet.
  std::vector<ChoiceKind> LegalFaults() const;
  // Takes it. If the webhooks are down and it is refused, the user tries again.
  void Take(bool early, const std::optional<Choice>& webhook_down = {});
  // Takes the steps up to the last request at once.
  void TakeAllRequests();
  // Looks whether the condition that it waits for has come about.
  void NoteChanges();

 private:
  const Step& step() const { return world_.scenario().steps[next_]; }
  bool IsMet(const State& state) const;

  World& world_;
  const size_t end_;
  size_t next_ = 0;
  absl::Time last_step_;
  // Of the next step's condition, at any time since the last step.
  bool met_ = false;
  size_t effects_seen_ = 0;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_SCRIPT_H_
