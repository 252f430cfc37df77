// Where every decision of a run comes from.

#ifndef RECKON_SIM_RUN_CHOOSER_H_
#define RECKON_SIM_RUN_CHOOSER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "sim/choice.h"

namespace reckon::sim {

// One thing that the scheduler can release.
struct Action {
  enum class Type {
    kDelivery,
    kRequest,
    kTurn,
    kStart,
    kBuiltIn,
    kClock,
    kStep
  };

  Type type = Type::kClock;
  // Unique in a run: "widget create pods default/a #2".
  std::string name;
  // The thread of activity that it belongs to, such as a controller or a watch.
  std::string lane;
  // What letting others overtake it is called; nothing if they may not.
  std::optional<ChoiceKind> hold;

  // When it became ready: its rank among all actions, the time, and how many
  // actions had been released.
  uint64_t rank = 0;
  absl::Time since;
  uint64_t released_before = 0;
  // Its hold among the run's choices, once it has been overtaken.
  std::optional<size_t> choice;
};

// The base class makes no choice, which gives the plain order.
class Chooser {
 public:
  // The faults and steps that may legally come now. Costly.
  using Options = absl::FunctionRef<std::vector<Choice>()>;

  virtual ~Chooser() = default;

  // An index into `ready`, which is in plain order and not empty.
  virtual size_t Pick(absl::Span<const Action* const> ready) { return 0; }
  // One of `legal`, or nothing, for the request that was just picked.
  virtual std::optional<ChoiceKind> Fail(const Action& request,
                                         absl::Span<const ChoiceKind> legal) {
    return std::nullopt;
  }
  // One of the options, or nothing. Asked after each action, a user's step too,
  // until it gives nothing. `idle` says that no action is ready.
  virtual std::optional<Choice> Inject(const Action& last, bool idle,
                                       Options options) {
    return std::nullopt;
  }
};

// Makes the given choices wherever their actions come, and no others.
class GuidedChooser final : public Chooser {
 public:
  explicit GuidedChooser(std::vector<Choice> choices)
      : left_(std::move(choices)) {}

  size_t Pick(absl::Span<const Action* const> ready) override;
  std::optional<ChoiceKind> Fail(const Action& request,
                                 absl::Span<const ChoiceKind> legal) override;
  std::optional<Choice> Inject(const Action& last, bool idle,
                               Options options) override;

 private:
  // Ends the holds that wait for this action or are on it.
  void Release(const Action& action);

  std::vector<Choice> left_;
};

// Follows the plain order, and notes each single choice worth trying on it.
class Surveyor final : public Chooser {
 public:
  size_t Pick(absl::Span<const Action* const> ready) override;
  std::optional<ChoiceKind> Fail(const Action& request,
                                 absl::Span<const ChoiceKind> legal) override;
  std::optional<Choice> Inject(const Action& last, bool idle,
                               Options options) override;

  // The kinds take turns, so that any prefix tries all of them.
  std::vector<Choice> Choices() const;
  // How many actions the run had, apart from its idle polling.
  uint64_t length() const { return length_; }

 private:
  void Note(const Action& action, Choice choice);

  std::vector<Choice> found_;
  // Those about an informer's own requests, which find the least, go last.
  std::vector<Choice> on_informers_;
  uint64_t length_ = 0;
  bool polling_ = false;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_CHOOSER_H_
