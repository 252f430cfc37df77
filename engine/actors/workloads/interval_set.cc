#include "engine/actors/workloads/interval_set.h"

#include <iterator>

namespace reckon {

std::map<int64_t, int64_t>::const_iterator IntervalSet::RunOf(
    int64_t number) const {
  const auto after = runs_.upper_bound(number);
  return after != runs_.begin() && std::prev(after)->second >= number
             ? std::prev(after)
             : runs_.end();
}

void IntervalSet::Insert(int64_t first, int64_t last) {
  if (first > last) return;
  first = PreviousAbsent(first - 1) + 1;
  last = NextAbsent(last + 1) - 1;
  runs_.erase(runs_.lower_bound(first), runs_.upper_bound(last));
  runs_[first] = last;
}

void IntervalSet::Erase(int64_t number) {
  const auto run = RunOf(number);
  if (run == runs_.end()) return;
  const auto [first, last] = *run;
  runs_.erase(run);
  if (first < number) runs_[first] = number - 1;
  if (number < last) runs_[number + 1] = last;
}

int64_t IntervalSet::NextAbsent(int64_t number) const {
  const auto run = RunOf(number);
  return run == runs_.end() ? number : run->second + 1;
}

int64_t IntervalSet::PreviousAbsent(int64_t number) const {
  const auto run = RunOf(number);
  return run == runs_.end() ? number : run->first - 1;
}

}  // namespace reckon
