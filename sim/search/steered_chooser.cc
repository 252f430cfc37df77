#include "sim/search/steered_chooser.h"

#include <algorithm>
#include <vector>

#include "absl/algorithm/container.h"

namespace reckon::sim {
namespace {

// How long after a fault another may still be meant for it, in actions.
constexpr int kJustAfter = 6;
constexpr int kLongestChain = 300;

class SteeredChooser final : public GuidedChooser {
 public:
  SteeredChooser(uint64_t seed, const RunShape& shape)
      : GuidedChooser({}),
        shape_(shape),
        random_(seed),
        hurried_(Percent(35)),
        more_(1 + static_cast<int>(random_.Below(3)) + hurried_) {
    const SingleFault* first = &shape.DrawFault(random_);
    for (int tries = 0;
         hurried_ && first->choices[0].kind != ChoiceKind::kEarlyStep &&
         tries < 40;
         ++tries) {
      first = &shape.DrawFault(random_);
    }
    for (const Choice& choice : first->choices) Add(choice);
    if (!Percent(30)) return;
    for (const Choice& choice : shape.DrawFault(random_).choices) Add(choice);
  }

  size_t Pick(absl::Span<const Action* const> ready) override {
    const Action& first = *ready.front();
    if (ready.size() > 1 && first.hold && !first.choice && Strikes(first)) {
      Add({*first.hold, first.id});
    }
    const size_t index = GuidedChooser::Pick(ready);
    if (index > 0 && !first.choice) since_fault_ = 0;
    if (since_fault_ >= 0 && !ready[index]->routine) ++since_fault_;
    return index;
  }

  std::optional<ChoiceKind> Fail(const Action& request,
                                 absl::Span<const ChoiceKind> legal) override {
    std::optional<ChoiceKind> kind = GuidedChooser::Fail(request, legal);
    if (!kind && !legal.empty() && Strikes(request))
      kind = DrawKind(legal, random_);
    if (kind) since_fault_ = 0;
    return kind;
  }

  std::optional<Choice> BeforeStart(const Action& start,
                                    Options options) override {
    return Made(GuidedChooser::BeforeStart(start, options));
  }

  std::optional<Choice> Inject(const Action& last, bool idle,
                               Options options) override {
    if (std::optional<Choice> planned =
            GuidedChooser::Inject(last, idle, options))
      return Made(planned);
    // A user who has been quick once is quick again.
    const bool hurries = hurried_ && since_fault_ >= 0 &&
                         since_fault_ < kJustAfter && !last.routine &&
                         Percent(40);
    if (!hurries && !Strikes(last)) return std::nullopt;
    std::vector<Choice> legal = options();
    std::vector<ChoiceKind> kinds;
    for (const Choice& each : legal) {
      if (!absl::c_linear_search(kinds, each.kind)) kinds.push_back(each.kind);
    }
    if (kinds.empty()) return std::nullopt;
    const ChoiceKind kind =
        hurries ? ChoiceKind::kEarlyStep : DrawKind(kinds, random_);
    std::erase_if(legal, [&](const Choice& each) { return each.kind != kind; });
    if (legal.empty()) return std::nullopt;
    return Made(legal[random_.Below(legal.size())]);
  }

 private:
  bool Percent(uint64_t chance) { return random_.Below(100) < chance; }

  std::optional<Choice> Made(std::optional<Choice> choice) {
    if (choice) since_fault_ = 0;
    return choice;
  }

  // Whether to make one of the further choices here.
  bool Strikes(const Action& action) {
    if (since_fault_ < 0 || since_fault_ > kLongestChain || more_ == 0 ||
        action.routine || action.type == Action::Type::kClock)
      return false;
    const int chance = !shape_.sites.contains(RunShape::SiteOf(action.id)) ? 40
                       : !shape_.actions.contains(action.id)               ? 10
                       : since_fault_ < kJustAfter                         ? 8
                                                                           : 1;
    const bool strikes = Percent(chance);
    more_ -= strikes;
    return strikes;
  }

  const RunShape& shape_;
  Random random_;
  // Whether it begins with an early step.
  const bool hurried_;
  int more_;
  int since_fault_ = -1;  // In actions; negative before the first.
};

}  // namespace

std::unique_ptr<Chooser> NewSteeredChooser(uint64_t seed,
                                           const RunShape& shape) {
  return std::make_unique<SteeredChooser>(seed, shape);
}

}  // namespace reckon::sim
