// A trace, indexed for the checks: where it came to rest, which object is
// whose, and what each looks like there.

#ifndef RECKON_SIM_CHECKS_RUN_VIEW_H_
#define RECKON_SIM_CHECKS_RUN_VIEW_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "sim/checks/aliases.h"
#include "sim/checks/normal_form.h"
#include "sim/run/field_changes.h"
#include "sim/run/trace.h"
#include "sim/scenario.h"

namespace reckon::sim {

// A point at which the system had settled.
struct Rest {
  size_t steps = 0;  // How many had been taken.
  const State* state = nullptr;
  uint64_t sequence = 0;  // Of the event that follows it.
  const std::set<uint64_t>* running = nullptr;
};

// Not thread-safe, since it remembers what it has worked out.
class RunView {
 public:
  // All four must outlive this, and stay as they are.
  RunView(const Scenario& scenario, const Trace& trace, const Noise& noise,
          const IgnoredFields& ignored);
  RunView(const RunView&) = delete;

  const Trace& trace() const { return trace_; }
  const Aliases& aliases() const { return aliases_; }

  // In order.
  const std::vector<Rest>& rests() const { return rests_; }
  // Null if the system did not rest after that many steps.
  const Rest* RestAfter(size_t steps) const;
  // Whether the controllers may have missed a spec before then, since the next
  // step did not wait for them.
  bool MayMissSpecs(const Rest& rest) const;
  // "at the end", "after step 2".
  std::string When(const Rest& rest) const;
  // When the next step was taken, or the run came to its last rest.
  absl::Time TimeOf(const Rest& rest) const;

  // The objects that the run wrote, but for Events and Leases.
  const std::set<ObjectKey>& touched() const { return touched_; }
  // The object's latest creation in the run; null if there is none.
  const Effect* CreationOf(const ObjectKey& key) const;
  // How many objects of that identity the state has.
  int CountLike(const State& state, const ObjectKey& identity) const;
  // Whether a built-in actor made it.
  bool IsModelled(const ObjectKey& key) const;
  // The objects for which it was made or that have owned it, and theirs in
  // turn, nearest first.
  std::vector<ObjectKey> AncestorsOf(const ObjectKey& key) const;
  bool BelongsTo(const ObjectKey& key, const ObjectKey& ancestor) const;

  // Of an object that exists at that rest.
  const Value& NormalFormOf(const ObjectKey& key, const Rest& rest) const;
  // `effect` is one of the trace's. For a creation, all of its fields.
  const std::vector<FieldChange>& FieldsOf(const Effect& effect) const;

 private:
  void FindRests();
  bool IsQuietBefore(const StepRecord& step) const;

  const Scenario& scenario_;
  const Trace& trace_;
  const Aliases aliases_;
  const NormalForm normal_form_;
  std::vector<Rest> rests_;
  std::set<ObjectKey> touched_;
  std::map<ObjectKey, const Effect*> creations_;
  std::map<ObjectKey, std::vector<ObjectKey>> parents_;

  // By the state's resourceVersion.
  mutable std::map<std::pair<uint64_t, ObjectKey>, Value> normal_forms_;
  mutable std::map<const Effect*, std::vector<FieldChange>> fields_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_RUN_VIEW_H_
