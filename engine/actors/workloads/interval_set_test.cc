#include "engine/actors/workloads/interval_set.h"

#include <gtest/gtest.h>

#include <set>

#include "model/random.h"

namespace reckon {
namespace {

TEST(IntervalSetTest, AgreesWithAPlainSet) {
  Random random(1);
  IntervalSet runs;
  std::set<int64_t> plain;
  const auto draw = [&](uint64_t end) {
    return static_cast<int64_t>(random.Below(end));
  };
  for (int step = 0; step < 2000; ++step) {
    const int64_t first = draw(40);
    if (draw(3) == 0) {
      const int64_t last = first + draw(5) - 1;
      runs.Insert(first, last);
      for (int64_t n = first; n <= last; ++n) plain.insert(n);
    } else {
      runs.Erase(first);
      plain.erase(first);
    }
    for (int64_t n = 0; n < 45; ++n) {
      int64_t next = n;
      int64_t previous = n;
      while (plain.contains(next)) ++next;
      while (plain.contains(previous)) --previous;
      ASSERT_EQ(runs.NextAbsent(n), next);
      ASSERT_EQ(runs.PreviousAbsent(n), previous);
    }
  }
}

}  // namespace
}  // namespace reckon
