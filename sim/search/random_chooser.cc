#include "sim/search/random_chooser.h"

#include <algorithm>
#include <map>
#include <set>

#include "model/random.h"

namespace reckon::sim {
namespace {

// Faults and early steps. A subclass orders the actions.
class RandomChooser : public Chooser {
 public:
  RandomChooser(uint64_t seed, const RunShape& shape)
      : shape_(shape),
        random_(seed),
        length_(shape.positions.back() + 1),
        early_percent_(50 * random_.Below(3)) {
    uint64_t point = 0;
    for (int left = random_.Below(5); left > 0; --left) {
      const SingleFault& fault = shape.DrawFault(random_);
      const ChoiceKind kind = fault.choices[0].kind;
      // Faults often do their harm together.
      point = point != 0 && Percent(50) ? point + random_.Below(10)
                                        : fault.position;
      if (!IsHold(kind) && kind != ChoiceKind::kEarlyStep)
        faults_.emplace(point, kind);
    }
    PlanNextStep(0);
  }

  size_t Pick(absl::Span<const Action* const> ready) final {
    now_ += !ready.front()->routine;
    return Calm() || ready.front()->routine ? 0 : Order(ready);
  }

  std::optional<ChoiceKind> Fail(const Action& request,
                                 absl::Span<const ChoiceKind> legal) final {
    for (auto fault = faults_.begin(); !request.routine && IsDue(fault);
         ++fault) {
      const ChoiceKind kind = fault->second;
      if (std::find(legal.begin(), legal.end(), kind) == legal.end()) continue;
      faults_.erase(fault);
      return kind;
    }
    return std::nullopt;
  }

  std::optional<Choice> Inject(const Action& last, bool idle,
                               Options options) final {
    if (last.type == Action::Type::kStep && last.id != last_step_) {
      last_step_ = last.id;
      PlanNextStep(last.id.occurrence);
    }
    if (last.routine) return std::nullopt;
    for (auto fault = faults_.begin(); IsDue(fault); ++fault) {
      if (FailsRequest(fault->second)) continue;
      if (std::optional<Choice> choice = Draw(options(), fault->second)) {
        faults_.erase(fault);
        return choice;
      }
    }
    if (Calm() || !step_at_ || *step_at_ > now_) return std::nullopt;
    return Draw(options(), ChoiceKind::kEarlyStep);
  }

 protected:
  virtual size_t Order(absl::Span<const Action* const> ready) = 0;

  bool Percent(uint64_t chance) { return random_.Below(100) < chance; }

  const RunShape& shape_;
  Random random_;
  const uint64_t length_;
  uint64_t now_ = 0;  // In actions.

 private:
  using Faults = std::multimap<uint64_t, ChoiceKind>;

  bool Calm() const { return now_ > 3 * length_ + 100; }
  bool IsDue(Faults::iterator fault) const {
    return fault != faults_.end() && fault->first <= now_ && !Calm();
  }

  // `taken` steps have been.
  void PlanNextStep(size_t taken) {
    step_at_.reset();
    if (taken >= shape_.positions.size() || !Percent(early_percent_)) return;
    const size_t start = taken == 0 ? 0 : shape_.positions[taken - 1];
    const SingleFault& likely = shape_.DrawFault(random_);
    step_at_ =
        now_ +
        (likely.steps == taken
             ? likely.position - start
             : random_.Below(Percent(30)
                                 ? 4
                                 : 2 * (shape_.positions[taken] - start) + 1));
  }

  std::optional<Choice> Draw(std::vector<Choice> options, ChoiceKind kind) {
    std::erase_if(options,
                  [&](const Choice& choice) { return choice.kind != kind; });
    if (options.empty()) return std::nullopt;
    return options[random_.Below(options.size())];
  }

  const uint64_t early_percent_;
  Faults faults_;  // By the action from which each is due.
  std::optional<uint64_t> step_at_;
  ActionId last_step_;
};

// Holds some actions back, each for a while.
class DelayingChooser final : public RandomChooser {
 public:
  using RandomChooser::RandomChooser;

 private:
  size_t Order(absl::Span<const Action* const> ready) override {
    for (size_t index = 0; index < ready.size(); ++index) {
      if (!ready[index]->hold) return index;
      const auto [entry, is_new] = held_until_.try_emplace(ready[index]->rank);
      if (is_new && now_ > 2 && ready[index]->type == Action::Type::kStart &&
          Percent(40)) {
        entry->second = now_ + random_.Below(length_);  // A long outage.
      } else if (is_new && Percent(percent_)) {
        entry->second = now_ + 1 + random_.Below(2 << random_.Below(6));
      }
      if (entry->second <= now_) return index;
    }
    return random_.Below(ready.size());
  }

  const uint64_t percent_ = 2 << random_.Below(5);
  std::map<uint64_t, uint64_t> held_until_;  // By rank.
};

// Probabilistic concurrency testing (Burckhardt et al., 2010): the lane of
// highest priority runs, and at a few points the running lane drops to the
// bottom.
class PriorityChooser final : public RandomChooser {
 public:
  PriorityChooser(uint64_t seed, const RunShape& shape)
      : RandomChooser(seed, shape) {
    for (int left = random_.Below(4); left > 0; --left) {
      change_points_.insert(Percent(50) ? shape.DrawFault(random_).position
                                        : random_.Below(length_));
    }
  }

 private:
  size_t Order(absl::Span<const Action* const> ready) override {
    size_t best = 0;
    for (size_t index = 1; index < ready.size(); ++index) {
      if (PriorityOf(*ready[index]) > PriorityOf(*ready[best])) best = index;
    }
    if (change_points_.contains(now_)) {
      priorities_[ready[best]->lane] = -static_cast<int64_t>(now_);
    }
    return best;
  }

  int64_t PriorityOf(const Action& action) {
    // Time passes only ahead of a lane that has been dropped.
    if (action.type == Action::Type::kClock) return 0;
    const auto found = priorities_.find(action.lane);
    if (found != priorities_.end()) return found->second;
    return 1 + static_cast<int64_t>(StableHash(salt_, action.lane) >> 2);
  }

  const uint64_t salt_ = random_.Next();
  std::set<uint64_t> change_points_;
  std::map<std::string, int64_t> priorities_;  // Of the dropped lanes.
};

}  // namespace

std::unique_ptr<Chooser> NewRandomChooser(uint64_t seed,
                                          const RunShape& shape) {
  Random random(seed);
  if (random.Below(2) == 0) {
    return std::make_unique<PriorityChooser>(random.Next(), shape);
  }
  return std::make_unique<DelayingChooser>(random.Next(), shape);
}

}  // namespace reckon::sim
