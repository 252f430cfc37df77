#include "ui/alignment.h"

#include <algorithm>
#include <limits>

#include "absl/container/flat_hash_map.h"

namespace reckon::ui {

std::vector<size_t> Align(absl::Span<const uint64_t> own,
                          absl::Span<const uint64_t> other) {
  constexpr size_t kNone = std::numeric_limits<size_t>::max();
  absl::flat_hash_map<uint64_t, std::vector<size_t>> places;  // Last first.
  for (size_t i = other.size(); i-- > 0;) places[other[i]].push_back(i);

  // The longest rising chain of matches: ends[n] ends the best one of n + 1.
  std::vector<size_t> match(own.size(), kNone);
  std::vector<size_t> previous(own.size(), kNone);
  std::vector<size_t> ends;
  for (size_t i = 0; i < own.size(); ++i) {
    std::vector<size_t>& left = places[own[i]];
    if (left.empty()) continue;
    match[i] = left.back();
    left.pop_back();
    const auto longer =
        std::partition_point(ends.begin(), ends.end(),
                             [&](size_t end) { return match[end] < match[i]; });
    if (longer != ends.begin()) previous[i] = *(longer - 1);
    if (longer == ends.end()) {
      ends.push_back(i);
    } else {
      *longer = i;
    }
  }

  std::vector<size_t> likes(own.size());
  for (size_t i = ends.empty() ? kNone : ends.back(); i != kNone;
       i = previous[i]) {
    likes[i] = match[i];
  }
  for (size_t i = 1; i < likes.size(); ++i) {
    likes[i] = std::max(likes[i], likes[i - 1]);
  }
  return likes;
}

}  // namespace reckon::ui
