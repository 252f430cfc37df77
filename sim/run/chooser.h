// Where every decision of a run comes from.

#ifndef RECKON_SIM_RUN_CHOOSER_H_
#define RECKON_SIM_RUN_CHOOSER_H_

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "sim/choice.h"
#include "sim/run/action.h"

namespace reckon::sim {

// What an action did.
struct ActionOutcome {
  bool changed = false;  // It changed more than an Event or a Lease.
  bool called_webhook = false;
};

// The base class makes no choice, which gives the fault-free run.
class Chooser {
 public:
  // The faults and steps that may legally come now. Costly.
  using Options = absl::FunctionRef<std::vector<Choice>()>;

  virtual ~Chooser() = default;

  // An index into `ready`, which is in fault-free order and not empty.
  virtual size_t Pick(absl::Span<const Action* const> ready) { return 0; }
  // One of `legal`, or nothing, for the request that was just picked, or the
  // step that is about to be taken.
  virtual std::optional<ChoiceKind> Fail(const Action& request,
                                         absl::Span<const ChoiceKind> legal) {
    return std::nullopt;
  }
  // One of the options, or nothing, for a process that is about to start.
  virtual std::optional<Choice> BeforeStart(const Action& start,
                                            Options options) {
    return std::nullopt;
  }
  // Told of each action once it has been released.
  virtual void Observe(const Action& action, const ActionOutcome& outcome) {}
  // One of the options, or nothing. Asked after each action, a user's step too,
  // until it gives nothing. `idle` says that no action is ready.
  virtual std::optional<Choice> Inject(const Action& last, bool idle,
                                       Options options) {
    return std::nullopt;
  }
};

// Makes the given choices wherever their actions come, and no others.
class GuidedChooser : public Chooser {
 public:
  explicit GuidedChooser(std::vector<Choice> choices)
      : left_(std::move(choices)) {}

  size_t Pick(absl::Span<const Action* const> ready) override;
  std::optional<ChoiceKind> Fail(const Action& request,
                                 absl::Span<const ChoiceKind> legal) override;
  std::optional<Choice> Inject(const Action& last, bool idle,
                               Options options) override;
  std::optional<Choice> BeforeStart(const Action& start,
                                    Options options) override {
    return GuidedChooser::Inject(start, false, options);
  }

 protected:
  void Add(Choice choice) { left_.push_back(std::move(choice)); }

 private:
  // Ends the holds that wait for this action or are on it.
  void Release(const Action& action);

  std::vector<Choice> left_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_CHOOSER_H_
