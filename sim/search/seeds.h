// What each seed of a search is spent on.

#ifndef RECKON_SIM_SEARCH_SEEDS_H_
#define RECKON_SIM_SEARCH_SEEDS_H_

#include <cstddef>
#include <cstdint>

namespace reckon::sim {

struct SeedUse {
  enum class Kind {
    kFaultFree,
    kSingleFault,
    kCombination,
    kVariant,
    kVariantWithFault
  };

  bool is_variant() const {
    return kind == Kind::kVariant || kind == Kind::kVariantWithFault;
  }

  Kind kind = Kind::kFaultFree;
  // Counts the seeds of that kind from 0. For a combination it counts all that
  // are no variant's, so that variants do not change which are drawn.
  uint64_t index = 0;
};

// Seed 0 is the fault-free run. One seed in four is a variant's. Of the others,
// two in three are single faults, and the third is a combination. Once the
// single faults are used up, variants and combinations take turns. Two in three
// of the variants' seeds try a new one, while there is any.
struct SeedLayout {
  SeedUse Of(uint64_t seed) const;
  // The budget, from seed 0, that tries all those of one of the first kinds.
  uint64_t SeedsForAll(SeedUse::Kind kind) const;

  size_t single_faults = 0;
  size_t variants = 0;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_SEEDS_H_
