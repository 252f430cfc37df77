#include "sim/search/seeds.h"

#include <algorithm>

namespace reckon::sim {
namespace {

using Kind = SeedUse::Kind;

SeedUse OfOwnSeed(uint64_t number, size_t single_faults) {
  if (number == 0) return {Kind::kFaultFree};
  const uint64_t place = number - number / 3;
  if (number % 3 == 0 || place > single_faults)
    return {Kind::kCombination, number};
  return {Kind::kSingleFault, place - 1};
}

SeedUse OfVariantSeed(uint64_t number, size_t variants) {
  const uint64_t new_ones = number - number / 3;
  if (number % 3 != 2 && new_ones < variants) return {Kind::kVariant, new_ones};
  return {Kind::kVariantWithFault,
          number - std::min<uint64_t>(new_ones, variants)};
}

}  // namespace

SeedUse SeedLayout::Of(uint64_t seed) const {
  if (variants == 0) return OfOwnSeed(seed, single_faults);
  if (single_faults == 0 && seed > 0) {
    return seed <= variants
               ? SeedUse{Kind::kVariant, seed - 1}
               : SeedUse{Kind::kVariantWithFault, seed - 1 - variants};
  }
  // Each round of four seeds has two single faults.
  const uint64_t rounds = std::max<uint64_t>(1, (single_faults + 1) / 2);
  if (seed / 4 >= rounds) {
    return seed % 2 == 0
               ? SeedUse{Kind::kCombination, seed / 2 + rounds}
               : OfVariantSeed(rounds + (seed - 4 * rounds) / 2, variants);
  }
  return seed % 4 == 3 ? OfVariantSeed(seed / 4, variants)
                       : OfOwnSeed(seed - seed / 4, single_faults);
}

uint64_t SeedLayout::SeedsForAll(SeedUse::Kind kind) const {
  const size_t count = kind == Kind::kVariant ? variants : single_faults;
  uint64_t seed = 0;
  for (size_t seen = 0; seen < count;) seen += Of(++seed).kind == kind ? 1 : 0;
  return seed + 1;
}

}  // namespace reckon::sim
