#include "sim/search/shrink.h"

#include <algorithm>

namespace reckon::sim {
namespace {

class Shrinker {
 public:
  using Fails = absl::FunctionRef<bool(const std::vector<Choice>&)>;

  Shrinker(std::vector<Choice> choices, Fails fails)
      : choices_(std::move(choices)), fails_(fails) {}

  std::vector<Choice> Shrink() {
    KeepOneHold();
    for (size_t chunk = choices_.size() / 2; chunk > 1; chunk /= 2) {
      RemoveChunks(chunk);
    }
    do {
      while (RemoveChunks(1)) {
      }
    } while (LoosenHolds());
    return choices_;
  }

 private:
  bool Adopt(std::vector<Choice> candidate) {
    if (!fails_(candidate)) return false;
    choices_ = std::move(candidate);
    return true;
  }

  // Most orders matter by one hold at most. Trying that first avoids a tangle
  // of holds that only keep each other in place.
  void KeepOneHold() {
    const std::vector<Choice> all = choices_;
    std::vector<Choice> faults = all;
    std::erase_if(faults, [](const Choice& each) { return IsHold(each.kind); });
    if (Adopt(faults)) return;
    for (const Choice& hold : all) {
      if (!IsHold(hold.kind)) continue;
      std::vector<Choice> candidate = faults;
      candidate.push_back({.kind = hold.kind, .at = hold.at});
      if (Adopt(std::move(candidate))) return;
    }
  }

  bool RemoveChunks(size_t size) {
    bool removed = false;
    for (size_t first = 0; first < choices_.size();) {
      std::vector<Choice> candidate = choices_;
      candidate.erase(
          candidate.begin() + first,
          candidate.begin() + std::min(first + size, choices_.size()));
      if (Adopt(std::move(candidate))) {
        removed = true;
      } else {
        first += size;
      }
    }
    return removed;
  }

  bool LoosenHolds() {
    bool loosened = false;
    for (size_t index = 0; index < choices_.size(); ++index) {
      if (choices_[index].until.empty()) continue;
      std::vector<Choice> candidate = choices_;
      candidate[index].until = {};
      loosened |= Adopt(std::move(candidate));
    }
    return loosened;
  }

  std::vector<Choice> choices_;
  const Fails fails_;
};

}  // namespace

std::vector<Choice> Shrink(
    std::vector<Choice> choices,
    absl::FunctionRef<bool(const std::vector<Choice>&)> fails) {
  return Shrinker(std::move(choices), fails).Shrink();
}

}  // namespace reckon::sim
