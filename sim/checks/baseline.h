// The fault-free runs that every run is compared with, and what they teach.

#ifndef RECKON_SIM_CHECKS_BASELINE_H_
#define RECKON_SIM_CHECKS_BASELINE_H_

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "model/cel/expression.h"
#include "sim/checks/comparison.h"
#include "sim/checks/run_view.h"

namespace reckon::sim {

// It keeps pointers to the scenario and to each trace but those for noise.
class Baseline {
 public:
  // An error names a rule of the scenario's `kinds` that does not compile.
  static absl::StatusOr<std::unique_ptr<Baseline>> Create(
      const Scenario& scenario);

  // These are called in this order. `other` had other UIDs, times and
  // resourceVersions.
  void LearnNoise(const Trace& fault_free, const Trace& other);
  void SetNoise(Noise noise) { noise_ = std::move(noise); }
  // `period` is 0 unless the controller acts on a schedule.
  void SetFaultFree(const Trace& trace, absl::Duration period);
  // The controllers started only after all of this run's requests.
  void AddFresh(const Trace& trace);
  void AddHistoryDependent(const StateDifference& difference);

  const Scenario& scenario() const { return scenario_; }
  const Noise& noise() const { return noise_; }
  const IgnoredFields& ignored() const { return ignored_; }
  const RunView& fault_free() const { return *fault_free_; }
  // Null if there is none that rests after that many steps.
  const RunView* FreshAfter(size_t steps) const;
  absl::Duration period() const { return period_; }

  // Whether the controller changes it on a schedule.
  bool IsPeriodic(const Place& place) const {
    return Contains(periodic_, place);
  }
  // Whether it keeps a record there of the specs that it has seen.
  bool DependsOnHistory(const Place& place) const {
    return Contains(history_dependent_, place);
  }
  bool IsPaused(const Value& object) const;
  // Whether one actor reconciles several objects of a kind, which may compete.
  bool HasCompetitors() const { return has_competitors_; }

 private:
  explicit Baseline(const Scenario& scenario)
      : scenario_(scenario), ignored_(scenario) {}

  static bool Contains(const std::set<Place>& places, const Place& place);
  void LearnPeriodic();

  const Scenario& scenario_;
  const IgnoredFields ignored_;
  std::vector<std::pair<Type, cel::Expression>> pause_rules_;
  Noise noise_;
  std::unique_ptr<RunView> fault_free_;
  std::map<size_t, std::unique_ptr<RunView>> fresh_;
  absl::Duration period_;
  std::set<Place> periodic_;
  std::set<Place> history_dependent_;
  bool has_competitors_ = false;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_BASELINE_H_
