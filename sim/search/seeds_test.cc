#include "sim/search/seeds.h"

#include <gtest/gtest.h>

#include <map>

namespace reckon::sim {
namespace {

using Kind = SeedUse::Kind;

TEST(Seeds, EachFaultAndVariantComesOnceWithinTheBudgetThatIsPromised) {
  for (const size_t faults : {0, 1, 2, 7, 100, 901}) {
    for (const size_t variants : {0, 1, 2, 5, 400}) {
      const SeedLayout layout = {faults, variants};
      std::map<Kind, uint64_t> counts;
      std::map<Kind, uint64_t> last_seed;
      for (uint64_t seed = 0; seed < 4000; ++seed) {
        const SeedUse use = layout.Of(seed);
        ASSERT_TRUE(use.kind == Kind::kCombination ||
                    use.index == counts[use.kind]);
        ++counts[use.kind];
        last_seed[use.kind] = seed;
      }
      EXPECT_EQ(counts[Kind::kFaultFree], 1);
      EXPECT_EQ(counts[Kind::kSingleFault], faults);
      EXPECT_EQ(counts[Kind::kVariant], variants);
      EXPECT_EQ(counts[Kind::kCombination] >= 1000,
                faults > 0 || variants == 0);
      for (const Kind kind : {Kind::kSingleFault, Kind::kVariant})
        EXPECT_EQ(layout.SeedsForAll(kind), last_seed[kind] + 1);
    }
  }
}

}  // namespace
}  // namespace reckon::sim
