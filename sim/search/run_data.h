// What an executor is asked to run, and what it tells of the result.

#ifndef RECKON_SIM_SEARCH_RUN_DATA_H_
#define RECKON_SIM_SEARCH_RUN_DATA_H_

#include <optional>
#include <string>
#include <vector>

#include "sim/checks/finding.h"
#include "sim/checks/no_effect.h"
#include "sim/choice.h"
#include "sim/run/world.h"

namespace reckon::sim {

struct RunSpec {
  enum class Kind {
    // The plan's seed decides the choices.
    kSeed,
    // The plan's own choices are made.
    kPlan,
    // The same, but the run is not judged.
    kReference,
  };

  std::string Serialize() const;
  // Reads only what Serialize wrote.
  static RunSpec Parse(const std::string& bytes);

  Kind kind = Kind::kSeed;
  Plan plan;
  Variation variation;
};

// Whether a run cost its worker. Each try at shrinking it would cost another.
enum class Loss { kNone, kDied, kHung };

struct RunSummary {
  std::string Serialize() const;
  static RunSummary Parse(const std::string& bytes);

  // Why reckon could not make the run.
  std::string error;
  // The kind of each choice that took effect.
  std::vector<ChoiceKind> fired;
  // Their messages have Secrets hidden.
  Findings findings;
  // With the choices themselves. Set only if there are findings.
  Plan plan;
  std::vector<Skip> skipped;
  // As in Run.
  std::vector<size_t> used_waivers;
  // Those of Simulator::unmatched_paths that this run has something at.
  std::vector<std::string> matched_paths;
  std::vector<Permission> used_permissions;
  // As in Plan, and what came of that variant's first step.
  uint64_t variant = 0;
  StepOutcome outcome = StepOutcome::kUntried;
  Loss loss = Loss::kNone;
  // What the driver has asked the report to say.
  std::vector<std::string> notes;
  // Set by the executor.
  bool worker_died = false;
  // If a controller killed the worker or hung it.
  std::optional<FatalTurn> fatal;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_RUN_DATA_H_
