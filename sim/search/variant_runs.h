// Makes the runs of a scenario's variants. Each has a simulator of its own.

#ifndef RECKON_SIM_SEARCH_VARIANT_RUNS_H_
#define RECKON_SIM_SEARCH_VARIANT_RUNS_H_

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <utility>

#include "absl/status/statusor.h"
#include "sim/search/seeds.h"
#include "sim/search/simulator.h"
#include "sim/variants/variant.h"

namespace reckon::sim {

class VariantRuns {
 public:
  // `base` must outlive this.
  VariantRuns(Simulator& base, Variants variants)
      : base_(base), variants_(std::move(variants)) {}

  const Variants& variants() const { return variants_; }

  // These runs have only the findings that are the variant's own. A seed's is
  // judged in haste, and a plan's with care: see Simulator::Effort.
  absl::StatusOr<Run> RunSeed(uint64_t seed, SeedUse use, RunOptions options);
  absl::StatusOr<Run> RunPlan(const Plan& plan, RunOptions options);

  // The variant that a seed tries first, and how many rounds it has had.
  std::pair<size_t, uint64_t> FirstDraw(SeedUse use) const;

  // `number` is as Plan::variant.
  absl::StatusOr<std::shared_ptr<Simulator>> SimulatorOf(
      size_t number, Simulator::Effort effort);

 private:
  struct Cached {
    size_t number = 0;
    Simulator::Effort effort = Simulator::Effort::kQuick;
    std::shared_ptr<Simulator> simulator;
  };

  // A variant for that round of those with faults, and how many rounds it has
  // had. Nothing if no variant takes faults.
  std::optional<std::pair<size_t, uint64_t>> Draw(uint64_t round) const;
  bool IsWorthFaults(const Simulator& simulator, VariantKind kind) const;
  Run Adopt(Run run, size_t number, std::shared_ptr<Simulator> simulator) const;

  Simulator& base_;
  const Variants variants_;
  std::list<Cached> cache_;  // The latest first.
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_VARIANT_RUNS_H_
