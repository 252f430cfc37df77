// How long the faults last that take time.

#ifndef RECKON_SIM_RUN_FAULT_TIMES_H_
#define RECKON_SIM_RUN_FAULT_TIMES_H_

#include "absl/time/time.h"

namespace reckon::sim {

struct FaultTimes {
  // In real time every second is the user's, so these are as short as will
  // outlast a client's own retries.
  static FaultTimes For(bool real_time) {
    if (!real_time) return {};
    return {absl::Seconds(6), absl::Seconds(1), absl::Seconds(5),
            absl::Seconds(3), absl::Seconds(3)};
  }

  absl::Duration outage = absl::Minutes(2);
  // From its timeout until it lands.
  absl::Duration late_write = absl::Seconds(5);
  // From SIGTERM to SIGKILL.
  absl::Duration grace = absl::Seconds(30);
  // While a rollout's old replica and its new one both run.
  absl::Duration overlap = absl::Seconds(10);
  // While discovery fails, or lacks a CRD.
  absl::Duration discovery = absl::Seconds(10);
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_FAULT_TIMES_H_
