// Between a plan and the messages that hold it in a log.

#ifndef RECKON_SIM_RUN_STORED_PLAN_H_
#define RECKON_SIM_RUN_STORED_PLAN_H_

#include "absl/status/statusor.h"
#include "model/event.pb.h"
#include "sim/choice.h"
#include "sim/run/action_names.h"

namespace reckon::sim {

void StoreChoice(const Choice& choice, proto::Choice& message);
// Sets all but the scenario.
void StorePlan(const Plan& plan, proto::RunStart& message);

// InvalidArgument for a kind of choice that this build lacks.
absl::StatusOr<Plan> LoadPlan(const proto::RunStart& message);

// Replaces the actions that an older log names in text by their identities.
// `names` is from that log.
void MigrateChoice(const ActionNames& names, proto::Choice& message);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_STORED_PLAN_H_
