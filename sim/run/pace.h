// Decides when the user's next step is due for a controller that acts on a
// schedule, and so never settles by itself. A cycle is a change that only time
// has brought on.

#ifndef RECKON_SIM_RUN_PACE_H_
#define RECKON_SIM_RUN_PACE_H_

#include <optional>
#include <vector>

#include "absl/time/time.h"
#include "sim/run/world.h"

namespace reckon::sim {

class Pace {
 public:
  explicit Pace(World& world) : world_(world), run_start_(world.now()) {}

  // The scheduler is about to wait for the system to settle.
  void BeginStep();
  // Something material has changed, this long and this many timers after the
  // change before it. Says whether that began a cycle.
  bool NoteChange(absl::Duration gap, int rounds);
  // Nothing is ready. This may be when a step's time is fixed.
  void NoteIdle();
  // The system has settled, and would stay so until then.
  void EndStep(absl::Time quiet_until);

  // When the next step is due, if the quiet period does not decide that.
  std::optional<absl::Time> due() const { return due_; }
  // Whether timers must fire on time, however long nothing changes.
  bool punctual() const;
  // Whether it is too near to that time for a fault's effects to have passed.
  bool IsWindingDown();

 private:
  World& world_;
  const absl::Time run_start_;
  absl::Time step_start_;
  std::optional<absl::Time> due_;
  int cycles_ = 0;
  absl::Duration last_gap_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_PACE_H_
