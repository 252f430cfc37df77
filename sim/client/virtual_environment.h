// Time and randomness that depend on nothing but a seed.

#ifndef RECKON_SIM_CLIENT_VIRTUAL_ENVIRONMENT_H_
#define RECKON_SIM_CLIENT_VIRTUAL_ENVIRONMENT_H_

#include <algorithm>
#include <cstdint>
#include <map>

#include "absl/time/time.h"
#include "engine/engine.h"
#include "model/random.h"

namespace reckon::sim {

// 2025-01-01T00:00:00Z, when every virtual clock starts.
inline constexpr absl::Time kStartOfTime = absl::FromUnixSeconds(1735689600);

class VirtualEnvironment final : public Environment {
 public:
  explicit VirtualEnvironment(uint64_t seed) : seed_(seed) {}

  absl::Time Now() override { return now_; }
  void AdvanceTo(absl::Time time) { now_ = std::max(now_, time); }

  // Hashed from the key and from how many objects it has named, so a UID or a
  // generated name is the same whatever else a run does before it.
  uint64_t Seed(const ObjectKey& key) override {
    const auto found = creations_.find(key);
    uint64_t hash = StableHash(StableHash(seed_, key.resource), key.ns);
    hash = StableHash(hash, key.name);
    return StableHash(hash, found == creations_.end() ? 0 : found->second);
  }
  // Must be told of every change.
  void Observe(const Change& change) {
    if (change.type != Change::Type::kAdded) return;
    ++creations_[change.key];
    const Value& prefix = change.object["metadata"]["generateName"];
    if (prefix.empty()) return;
    ++creations_[{change.key.resource, change.key.ns, prefix.copy_string()}];
  }

 private:
  uint64_t seed_;
  absl::Time now_ = kStartOfTime;
  std::map<ObjectKey, uint64_t> creations_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CLIENT_VIRTUAL_ENVIRONMENT_H_
