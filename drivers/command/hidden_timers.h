// Estimates how long to wait for a process whose timers reckon cannot see.

#ifndef RECKON_DRIVERS_COMMAND_HIDDEN_TIMERS_H_
#define RECKON_DRIVERS_COMMAND_HIDDEN_TIMERS_H_

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"

namespace reckon {

// A process that has been refused something is probably backing off, and gets
// up to `backoff` to try again. Any other gets `quiet`.
class HiddenTimers {
 public:
  HiddenTimers(absl::Duration quiet, absl::Duration backoff)
      : quiet_(quiet), backoff_(backoff) {}

  // `retry` names what has failed, and should be tried again.
  void Expect(const std::string& retry, absl::Time now);
  // Does nothing unless `retry` is expected.
  void Saw(const std::string& retry, absl::Time now);
  // Time in which the process was busy does not count as quiet. Otherwise a
  // slow start or a loaded machine would use the period up.
  void Worked(absl::Time from, absl::Time until);

  // How long to wait after a change at `since`.
  absl::Duration Quiet(absl::Time since) const;

 private:
  absl::Duration quiet_;
  absl::Duration backoff_;
  std::map<std::string, absl::Time> expected_;  // Since when.
  absl::Time last_retry_ = absl::InfinitePast();
  std::vector<std::pair<absl::Time, absl::Time>> work_;
};

}  // namespace reckon

#endif  // RECKON_DRIVERS_COMMAND_HIDDEN_TIMERS_H_
