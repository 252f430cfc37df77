#include "sim/run/quiet_timer.h"

#include <gtest/gtest.h>

namespace reckon::sim {
namespace {

constexpr absl::Time kStart = absl::UnixEpoch();
constexpr absl::Time kLimit = absl::FromUnixSeconds(20L * 60);

// How many jumps it takes to outwait a timer that is set for each second.
int RoundsToOutwait(bool reconciling) {
  QuietTimer timer;
  timer.Reset(kStart);
  for (absl::Time now = kStart; now < kLimit; timer.CountRound()) {
    const absl::Time due = now + absl::Seconds(1);
    now = timer.FiringTime(due, now, kLimit, reconciling);
    EXPECT_GE(now, due);
    EXPECT_LE(now, kLimit);
    if (timer.rounds() < 12) {
      EXPECT_EQ(now, due);
    }
  }
  return timer.rounds();
}

TEST(QuietTimerTest, PollingIsOutwaitedInFewJumpsAndNoTimerFiresEarly) {
  EXPECT_EQ(RoundsToOutwait(/*reconciling=*/false), 19);
  EXPECT_EQ(RoundsToOutwait(/*reconciling=*/true), 203);
}

TEST(QuietTimerTest, AChangeMakesTimersPunctualAgain) {
  QuietTimer timer;
  timer.Reset(kStart);
  for (int round = 0; round < 20; ++round) timer.CountRound();
  const absl::Time now = kStart + absl::Minutes(1);
  const absl::Time due = now + absl::Seconds(1);
  EXPECT_EQ(timer.FiringTime(due, now, kLimit, false), now + absl::Minutes(1));
  timer.Reset(now);
  EXPECT_EQ(timer.FiringTime(due, now, kLimit, false), due);
}

}  // namespace
}  // namespace reckon::sim
