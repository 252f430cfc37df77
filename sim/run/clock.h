// Decides when virtual time may jump, and how far.

#ifndef RECKON_SIM_RUN_CLOCK_H_
#define RECKON_SIM_RUN_CLOCK_H_

#include <optional>
#include <vector>

#include "absl/time/time.h"
#include "sim/run/built_ins.h"
#include "sim/run/pace.h"
#include "sim/run/process_set.h"
#include "sim/run/quiet_timer.h"
#include "sim/run/ready.h"
#include "sim/run/script.h"

namespace reckon::sim {

class Clock {
 public:
  // All five must outlive this.
  Clock(World& world, ProcessSet& processes, const BuiltIns& built_ins,
        const Script& script, const Pace& pace)
      : world_(world),
        processes_(processes),
        built_ins_(built_ins),
        script_(script),
        pace_(pace) {}

  QuietTimer& quiet_timer() { return quiet_timer_; }

  // The time that the clock may jump to, ahead of all that is `ready`. Nothing
  // if one of those may not wait so long, or if no timer is due within `quiet`
  // of the last change, or before the user's next step. A fault that takes time
  // is always waited for.
  std::optional<absl::Time> NextTick(absl::Duration quiet,
                                     const std::vector<Ready>& ready);
  // Jumps to such a time. A hidden timer may stop the clock short of it.
  void Tick(absl::Time time);

 private:
  std::optional<absl::Time> NextKnownTimer(absl::Duration quiet,
                                           const std::vector<Ready>& ready);
  std::optional<absl::Time> SleepLimit(absl::Duration quiet,
                                       const std::vector<Ready>& ready);
  // The longest quiet period that a process asks for, if any does.
  std::optional<absl::Duration> QuietAfter(absl::Time since) const;
  // When the user next acts, if the quiet period does not decide that.
  std::optional<absl::Time> StepDue() const;
  absl::Time NextWatchDeadline();
  absl::Time FiringTime(absl::Time due, absl::Time limit);

  World& world_;
  ProcessSet& processes_;
  const BuiltIns& built_ins_;
  const Script& script_;
  const Pace& pace_;
  QuietTimer quiet_timer_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_CLOCK_H_
