// Measures how long nothing has changed, which is how a run knows that it has
// settled. A round is one jump of the clock.

#ifndef RECKON_SIM_RUN_QUIET_TIMER_H_
#define RECKON_SIM_RUN_QUIET_TIMER_H_

#include "absl/time/time.h"

namespace reckon::sim {

class QuietTimer {
 public:
  // Something has changed, or has disturbed the system.
  void Reset(absl::Time now) {
    since_ = now;
    rounds_ = 0;
  }
  void CountRound() { ++rounds_; }

  absl::Time since() const { return since_; }
  int rounds() const { return rounds_; }

  // When a timer that is due at `due` fires. It is on time for the first
  // rounds. After those, each jump doubles the quiet time, up to `limit`, so
  // that outwaiting a controller that polls takes few of them.
  absl::Time FiringTime(absl::Time due, absl::Time now, absl::Time limit,
                        bool reconciling) const;

 private:
  absl::Time since_;
  int rounds_ = 0;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_QUIET_TIMER_H_
