#include "ui/line_match.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace reckon::ui {
namespace {

using Lines = absl::Span<const absl::string_view>;

// Deeper than this, what is left counts as replaced.
constexpr int kMostDepth = 32;

struct Pair {
  size_t before;
  size_t after;
};

// The Nth of a line with the Nth of it, in the order of `after`. Lines that
// occur once are the surest, so if there are any, only those count.
std::vector<Pair> Candidates(Lines before, Lines after) {
  struct Places {
    std::vector<size_t> before;
    size_t after = 0;
  };
  absl::flat_hash_map<absl::string_view, Places> places;
  for (size_t i = 0; i < before.size(); ++i)
    places[before[i]].before.push_back(i);
  std::vector<Pair> pairs;
  for (size_t i = 0; i < after.size(); ++i) {
    Places& line = places[after[i]];
    if (line.after < line.before.size())
      pairs.push_back({line.before[line.after], i});
    ++line.after;
  }
  const auto recurs = [&](Pair pair) {
    const Places& line = places[after[pair.after]];
    return line.before.size() > 1 || line.after > 1;
  };
  if (!std::all_of(pairs.begin(), pairs.end(), recurs))
    std::erase_if(pairs, recurs);
  return pairs;
}

// The most pairs that are in order on both sides.
std::vector<Pair> LongestChain(const std::vector<Pair>& pairs) {
  std::vector<size_t> previous(pairs.size());
  std::vector<size_t> ends;  // ends[n] ends the best chain of n + 1.
  for (size_t i = 0; i < pairs.size(); ++i) {
    const auto longer = std::partition_point(
        ends.begin(), ends.end(),
        [&](size_t end) { return pairs[end].before < pairs[i].before; });
    if (longer != ends.begin()) previous[i] = *(longer - 1);
    if (longer == ends.end()) {
      ends.push_back(i);
    } else {
      *longer = i;
    }
  }
  std::vector<Pair> chain(ends.size());
  size_t link = ends.empty() ? 0 : ends.back();
  for (size_t n = chain.size(); n-- > 0; link = previous[link])
    chain[n] = pairs[link];
  return chain;
}

struct Matcher {
  void Match(Pair from, Pair end, int depth) {
    const auto both_left = [&] {
      return from.before < end.before && from.after < end.after;
    };
    while (both_left() && before[from.before] == after[from.after])
      matches[from.after++] = from.before++;
    while (both_left() && before[end.before - 1] == after[end.after - 1])
      matches[--end.after] = --end.before;
    if (!both_left() || depth == kMostDepth) return;
    const std::vector<Pair> chain = LongestChain(
        Candidates(before.subspan(from.before, end.before - from.before),
                   after.subspan(from.after, end.after - from.after)));
    if (chain.empty()) return;
    Pair gap = from;
    for (const Pair link : chain) {
      const Pair anchor = {from.before + link.before, from.after + link.after};
      Match(gap, anchor, depth + 1);
      matches[anchor.after] = anchor.before;
      gap = {anchor.before + 1, anchor.after + 1};
    }
    Match(gap, end, depth + 1);
  }

  Lines before;
  Lines after;
  std::vector<std::optional<size_t>> matches;
};

}  // namespace

std::vector<std::optional<size_t>> MatchLines(Lines before, Lines after) {
  Matcher matcher = {before, after,
                     std::vector<std::optional<size_t>>(after.size())};
  matcher.Match({0, 0}, {before.size(), after.size()}, 0);
  return std::move(matcher.matches);
}

}  // namespace reckon::ui
