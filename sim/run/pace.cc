#include "sim/run/pace.h"

#include <algorithm>

namespace reckon::sim {
namespace {

// Retries and requeues that follow at once are work, and no schedule.
constexpr absl::Duration kShortestPeriod = absl::Seconds(5);

// A controller that polls, and acts only this seldom, is taken to have no
// schedule. Its runs end long before, and to fire each poll on time until then
// would make them very long.
constexpr absl::Duration kRareChange = absl::Hours(6);
constexpr int kFewPolls = 12;

// A step of a timetable has room for the controller's other work to finish.
constexpr int kFewestCycles = 6;
constexpr int kMostCycles = 30;
constexpr absl::Duration kLongStep = absl::Minutes(10);

}  // namespace

void Pace::BeginStep() {
  const std::vector<absl::Duration>& timetable = world_.plan().timetable;
  step_start_ = world_.now();
  cycles_ = 0;
  due_.reset();
  // A run may have taken steps early, or all at its start.
  const size_t index = world_.trace().steps.size();
  if (index < timetable.size()) due_ = run_start_ + timetable[index];
}

bool Pace::NoteChange(absl::Duration gap, int rounds) {
  if (gap < kShortestPeriod) return false;
  if (world_.options().variation.cycles_of_a_schedule > 0 &&
      gap >= kRareChange && rounds > kFewPolls)
    world_.period_survey().is_over = true;
  ++cycles_;
  last_gap_ = gap;
  return true;
}

void Pace::NoteIdle() {
  const RunOptions& options = world_.options();
  PeriodSurvey& survey = world_.period_survey();
  const int most = std::max(options.variation.cycles_of_a_schedule,
                            options.variation.most_cycles);
  if (most > 0 && cycles_ >= most) {
    survey.period = last_gap_;
    survey.is_over = true;
  }
  if (options.variation.makes_timetable && !due_ && cycles_ >= kFewestCycles &&
      (cycles_ >= kMostCycles || world_.now() - step_start_ >= kLongStep)) {
    // Early in a cycle, so that the probes end before the next.
    due_ = world_.now() + last_gap_ / 4;
    survey.period = last_gap_;
  }
}

void Pace::EndStep(absl::Time quiet_until) {
  if (world_.options().variation.makes_timetable) {
    world_.AdvanceTo(due_.value_or(quiet_until));
    world_.period_survey().timetable.push_back(world_.now() - run_start_);
  }
  due_.reset();
}

bool Pace::punctual() const {
  return due_ || world_.options().variation.makes_timetable;
}

bool Pace::IsWindingDown() {
  return due_ && world_.now() - step_start_ > (*due_ - step_start_) / 3;
}

}  // namespace reckon::sim
