#include "server/http/transfer_budget.h"

#include <gtest/gtest.h>

#include <string>

namespace reckon {
namespace {

using Claim = TransferBudget::Claim;
constexpr size_t kHalf = TransferBudget::kBytes / 2;
constexpr absl::Time kStart = absl::UnixEpoch();

TEST(TransferBudget, OneOfAnySizeHasRoomAndGivesItBack) {
  TransferBudget budget;
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(Claim(budget, 10 * kHalf, kStart, nullptr).had_room());
  }
}

TEST(TransferBudget, CutsOnlyTheLateAndOnlyAsManyAsItMust) {
  TransferBudget budget;
  std::string cut;
  const Claim a(budget, kHalf, kStart, [&] { cut += 'a'; });
  const Claim b(budget, kHalf, kStart, [&] { cut += 'b'; });
  EXPECT_TRUE(b.had_room());
  EXPECT_FALSE(Claim(budget, 1, kStart + absl::Seconds(4), nullptr).had_room());
  EXPECT_EQ(cut, "");
  EXPECT_TRUE(Claim(budget, 1, kStart + absl::Seconds(5), nullptr).had_room());
  EXPECT_EQ(cut, "a");
}

}  // namespace
}  // namespace reckon
