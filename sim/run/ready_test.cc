#include "sim/run/ready.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <vector>

namespace reckon::sim {
namespace {

using ::testing::ElementsAre;
using Tier = Ready::Tier;

constexpr absl::Time kStart = absl::UnixEpoch();

class ReadyTest : public ::testing::Test {
 protected:
  // Ranks count from 1, in the order of adding.
  Action& Add(Tier tier) {
    Action& action = actions_.emplace_back(Action{.hold = ChoiceKind::kLag,
                                                  .rank = actions_.size() + 1,
                                                  .since = kStart});
    ready_.push_back({.action = &action, .tier = tier});
    return action;
  }

  std::vector<uint64_t> Ranks(absl::Time now, uint64_t released) const {
    std::vector<Ready> ready = ready_;
    OrderReady(ready, now, released);
    std::vector<uint64_t> ranks;
    ranks.reserve(ready.size());
    for (const Ready& each : ready) ranks.push_back(each.action->rank);
    return ranks;
  }

 private:
  std::deque<Action> actions_;
  std::vector<Ready> ready_;
};

TEST_F(ReadyTest, WatchEventsComeFirstAndCatchingUpLast) {
  for (const Tier tier :
       {Tier::kCatchingUp, Tier::kOther, Tier::kWatchEvent, Tier::kOther})
    Add(tier);
  EXPECT_THAT(Ranks(kStart, 0), ElementsAre(3, 2, 4, 1));
}

TEST_F(ReadyTest, NothingOvertakesAnActionThatCannotBeHeld) {
  Add(Tier::kOther);
  Add(Tier::kOther).hold.reset();
  Add(Tier::kOther);
  EXPECT_THAT(Ranks(kStart, 0), ElementsAre(1, 2));
}

TEST_F(ReadyTest, AHoldEndsWithTimeOrWithOvertakers) {
  Add(Tier::kOther);
  Add(Tier::kOther);
  EXPECT_THAT(Ranks(kStart + kLongestHold, kMostOvertakers), ElementsAre(1, 2));
  EXPECT_THAT(Ranks(kStart + kLongestHold + absl::Microseconds(1), 0),
              ElementsAre(1));
  EXPECT_THAT(Ranks(kStart, kMostOvertakers + 1), ElementsAre(1));
}

}  // namespace
}  // namespace reckon::sim
