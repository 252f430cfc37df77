// What faults have done to a program, which outlasts its processes.

#ifndef RECKON_SIM_RUN_FAULT_STATE_H_
#define RECKON_SIM_RUN_FAULT_STATE_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "engine/catalog.h"
#include "engine/request.h"
#include "model/action_id.h"
#include "sim/choice.h"
#include "sim/run/watches.h"

namespace reckon::sim {

struct FaultState {
  struct LateWrite {
    absl::Time due;
    Request request;
  };

  // When the next of these ends or lands, if any is still to.
  std::optional<absl::Time> NextAlarm(absl::Time now) const;

  bool shuffled = false;
  OldViews old_views;
  std::vector<LateWrite> late_writes;

  // Until then every request fails.
  absl::Time outage_until = absl::InfinitePast();
  // The request that it first failed, and how often its reconcile has sent that
  // again.
  ActionId outage_request;
  uint64_t outage_reconcile = 0;
  int outage_retries = 0;
  // How many an outage or a missing CRD has failed.
  int refusals = 0;

  // A failed-discovery or late-crd fault, and when it ends.
  std::optional<Choice> discovery;
  absl::Time discovery_until = absl::InfinitePast();
  int failed_discoveries = 0;
  // Under late-crd, the kinds without that CRD.
  std::shared_ptr<const Catalog> catalog;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_FAULT_STATE_H_
