// Randomness that is the same on every machine and library version.

#ifndef RECKON_MODEL_RANDOM_H_
#define RECKON_MODEL_RANDOM_H_

#include <cstdint>

#include "absl/strings/string_view.h"

namespace reckon {

// SplitMix64. Not for secrets.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  // In [0, bound), for a bound above 0 and far below 2^64.
  uint64_t Below(uint64_t bound) { return Next() % bound; }

 private:
  uint64_t state_;
};

// Mixes a number, or text, into a hash that never changes between runs.
inline uint64_t StableHash(uint64_t hash, uint64_t number) {
  return Random(Random(hash).Next() ^ number).Next();
}

inline uint64_t StableHash(uint64_t hash, absl::string_view text) {
  uint64_t fnv = 0xcbf29ce484222325;
  for (const unsigned char byte : text) fnv = (fnv ^ byte) * 0x100000001b3;
  return StableHash(hash, fnv);
}

}  // namespace reckon

#endif  // RECKON_MODEL_RANDOM_H_
