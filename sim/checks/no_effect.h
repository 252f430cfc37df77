// NO-EFFECT: the controller does nothing about a change of a field.

#ifndef RECKON_SIM_CHECKS_NO_EFFECT_H_
#define RECKON_SIM_CHECKS_NO_EFFECT_H_

#include "model/base/enum_table.h"
#include "sim/checks/baseline.h"

namespace reckon::sim {

// In order of how much it shows of a field.
enum class StepOutcome {
  kUntried,  // Or the edit shows nothing of it.
  kRefused,  // Or it changed nothing.
  kNoEffect,
  // The controller acts on a schedule, or calls an outside service.
  kUnknown,
  kEffect,
};

inline constexpr auto kStepOutcomeNames =
    MakeEnumTable<StepOutcome>({{StepOutcome::kUntried, "untried"},
                                {StepOutcome::kRefused, "refused"},
                                {StepOutcome::kNoEffect, "no-effect"},
                                {StepOutcome::kUnknown, "unknown"},
                                {StepOutcome::kEffect, "effect"}});

// Of the scenario's first derived step, in its fault-free run.
StepOutcome OutcomeOfDerivedStep(const Baseline& baseline);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_NO_EFFECT_H_
