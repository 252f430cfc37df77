#include "sim/search/shrink_steps.h"

#include <bit>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "sim/search/causes.h"
#include "sim/search/nearby.h"

namespace reckon::sim {
namespace {

using Effort = Simulator::Effort;

// Each costs two runs, and a few more if a fault must be found again.
constexpr int kMostScenarios = 24;
constexpr size_t kMostNearby = 6;

// An error may come again for another reason, once a step that it needs is
// gone.
absl::string_view ErrorIn(const Finding& finding) {
  const size_t colon = finding.message.find(": ");
  const bool quotes =
      finding.check == Check::kSettle || finding.check == Check::kStuck;
  return quotes && colon != std::string::npos
             ? absl::string_view(finding.message).substr(colon)
             : "";
}

bool Shows(const Run& run, const Finding& wanted) {
  const Finding* found = FindLike(wanted, run.findings);
  return found != nullptr && ErrorIn(*found) == ErrorIn(wanted);
}

class StepShrinker {
 public:
  StepShrinker(Simulator& base, const Run& run, const Finding& finding)
      : base_(base),
        finding_(finding),
        scenario_(ScenarioToKeep(run, finding)),
        plan_(run.plan()) {}

  const std::vector<Step>& steps() const { return scenario_.steps; }

  // Keeps these steps if they show the finding.
  absl::StatusOr<std::optional<Run>> Try(std::vector<Step> steps,
                                         Effort effort) {
    Scenario scenario = scenario_;
    scenario.steps = std::move(steps);
    const absl::StatusOr<std::shared_ptr<Simulator>> made =
        base_.With(scenario, effort);
    // A step that is left needs one that is gone.
    if (absl::IsInvalidArgument(made.status())) return std::nullopt;
    RECKON_RETURN_IF_ERROR(made.status());
    RECKON_ASSIGN_OR_RETURN(std::optional<Run> run, Reproduce(**made));
    if (!run) return run;
    scenario_ = std::move(scenario);
    plan_ = run->plan();
    run->simulator = *made;
    return run;
  }

 private:
  absl::StatusOr<std::optional<Run>> Reproduce(Simulator& simulator) const {
    const Run& plain = simulator.plain();
    if (plan_.choices.empty() && plan_.seed == 0)
      return Shows(plain, finding_) ? std::make_optional(plain) : std::nullopt;
    // If it needs no fault now, it has another cause.
    if (Shows(plain, finding_) || !simulator.can_search()) return std::nullopt;
    Plan plan = plain.plan();
    plan.seed = plan_.seed;
    plan.choices = plan_.choices;
    RECKON_ASSIGN_OR_RETURN(Run run, simulator.RunPlanSafely(plan));
    if (Shows(run, finding_)) return run;
    if (plan.choices.empty()) return std::nullopt;
    // With fewer steps, the same action has another number.
    RECKON_ASSIGN_OR_RETURN(Nearby nearby,
                            SearchNearby(simulator, plan, plan.choices,
                                         finding_.name, kMostNearby));
    if (nearby.run && !Shows(*nearby.run, finding_)) nearby.run.reset();
    return std::move(nearby.run);
  }

  Simulator& base_;
  const Finding& finding_;
  Scenario scenario_;
  Plan plan_;
};

}  // namespace

Scenario ScenarioToKeep(const Run& run, const Finding& finding) {
  Scenario scenario = run.world->scenario();
  if (finding.check != Check::kExpect) scenario.expectations.clear();
  return scenario;
}

absl::StatusOr<std::optional<Run>> ShrinkSteps(
    Simulator& base, const Run& run, const Finding& finding,
    const std::function<bool()>& may_go_on) {
  // With no fault, an expectation fails for any step that is missing.
  if (base.driver().real_time() || finding.check == Check::kUntested ||
      (finding.check == Check::kExpect && run.choices().empty()) ||
      run.loss() != Loss::kNone)
    return std::nullopt;
  StepShrinker shrinker(base, run, finding);
  const size_t all = shrinker.steps().size();
  int tries = 0;
  const auto drop = [&](size_t begin, size_t end) -> absl::StatusOr<bool> {
    std::vector<Step> steps = shrinker.steps();
    steps.erase(steps.begin() + begin,
                steps.begin() + std::min(end, steps.size()));
    if (steps.empty() || ++tries > kMostScenarios || !may_go_on()) return false;
    RECKON_ASSIGN_OR_RETURN(const std::optional<Run> shown,
                            shrinker.Try(std::move(steps), Effort::kQuick));
    return shown.has_value();
  };
  const size_t taken =
      absl::c_count_if(run.trace().steps, [&](const StepRecord& step) {
        return finding.judged_at == 0 || step.sequence < finding.judged_at;
      });
  const size_t first_derived = FirstDerived(shrinker.steps());
  if (taken < all && (first_derived == all || taken > first_derived))
    RECKON_RETURN_IF_ERROR(drop(taken, all).status());
  for (size_t size = std::bit_floor(
           std::max<size_t>(1, FirstDerived(shrinker.steps()) / 2));
       size > 0; size /= 2) {
    // From the back, since later steps need earlier ones.
    // What a variant owes depends on all of its own.
    for (size_t end = FirstDerived(shrinker.steps()); end > 0;
         end -= std::min(size, end))
      RECKON_RETURN_IF_ERROR(drop(end - std::min(size, end), end).status());
  }
  if (shrinker.steps().size() == all || !may_go_on()) return std::nullopt;
  return shrinker.Try(shrinker.steps(), Effort::kCareful);
}

}  // namespace reckon::sim
