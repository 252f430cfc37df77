#include "drivers/command/hidden_timers.h"

#include <gtest/gtest.h>

namespace reckon {
namespace {

absl::Time At(int second) { return absl::FromUnixSeconds(second); }

TEST(HiddenTimersTest, WaitsForARetryAndThenForTheQuietPeriod) {
  HiddenTimers timers(absl::Seconds(1), absl::Seconds(10));
  EXPECT_EQ(timers.Quiet(At(0)), absl::Seconds(1));
  timers.Expect("pods", At(0));
  timers.Saw("secrets", At(2));
  EXPECT_EQ(timers.Quiet(At(0)), absl::Seconds(10));
  EXPECT_EQ(timers.Quiet(At(20)), absl::Seconds(1));
  timers.Saw("pods", At(3));
  EXPECT_EQ(timers.Quiet(At(0)), absl::Seconds(4));
}

TEST(HiddenTimersTest, WorkIsNotQuiet) {
  HiddenTimers timers(absl::Seconds(1), absl::Seconds(10));
  timers.Worked(At(0), At(30));
  EXPECT_EQ(timers.Quiet(At(0)), absl::Seconds(31));
  EXPECT_EQ(timers.Quiet(At(30)), absl::Seconds(1));
}

TEST(HiddenTimersTest, EndlessRefusalsDoNotPutOffSettling) {
  HiddenTimers timers(absl::Seconds(1), absl::Seconds(10));
  timers.Expect("pods", At(100));
  EXPECT_EQ(timers.Quiet(At(0)), absl::Seconds(11));
}

}  // namespace
}  // namespace reckon
