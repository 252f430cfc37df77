// The part of Simulator that makes the fault-free runs.

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "engine/catalog.h"
#include "sim/checks/history.h"
#include "sim/search/schedule_detection.h"
#include "sim/search/simulator.h"

namespace reckon::sim {
namespace {

constexpr int kNoiseRuns = 2;

// A schedule may be as slow as daily.
constexpr absl::Duration kLongestPeriod = absl::Hours(25);
// More than a rollout has waits. A history that is kept to a length grows for a
// while too, so one that is growing gets longer.
constexpr int kCyclesOfASchedule = 60;
constexpr int kCyclesOfGrowth = 250;

// Each point of rest costs two runs, which take seconds in real time.
constexpr size_t kMostRests = 16;
constexpr size_t kMostRestsInRealTime = 3;

bool LoopsInScenario(const Trace& trace) {
  return !trace.loops.empty() && trace.loops.front().phase == Phase::kScenario;
}

// At most that many, evenly spread, with the last among them.
std::vector<size_t> Sample(const std::vector<size_t>& all, size_t most) {
  if (all.size() <= most) return all;
  std::vector<size_t> some;
  for (size_t count = 1; count <= most; ++count)
    some.push_back(all[count * all.size() / most - 1]);
  return some;
}

}  // namespace

absl::StatusOr<Run> Simulator::RunReference(const Plan& plan,
                                            Variation variation,
                                            Chooser& chooser) {
  if (options_.interrupted && options_.interrupted())
    return absl::CancelledError("the search was interrupted");
  RECKON_ASSIGN_OR_RETURN(
      std::optional<FatalTurn> fatal,
      FindFatalTurn({RunSpec::Kind::kReference, plan, variation}));
  return Play(plan, chooser,
              {.fatal = std::move(fatal), .variation = variation});
}

absl::Status Simulator::RunReferences() {
  base_plan_ = {
      .identity_seed = options_.identity_seed,
      .timetable = options_.timetable.value_or(std::vector<absl::Duration>()),
      .most_actions = options_.most_actions};
  // One that acts on a schedule would otherwise run until it counts as a loop.
  const bool knows_times = options_.timetable.has_value();
  RECKON_RETURN_IF_ERROR(
      RunFaultFree({.most_cycles = knows_times ? 0 : kCyclesOfASchedule}));
  RECKON_ASSIGN_OR_RETURN(const absl::Duration period, FindSchedule());
  if (plain_.world->period_survey().is_over ||
      base_plan_.timetable != plain_.world->plan().timetable)
    RECKON_RETURN_IF_ERROR(RunFaultFree());
  AllowForFaultFreeFindings();
  Chooser none;
  if (options_.noise) baseline_->SetNoise(*options_.noise);
  for (int count = 1; can_search_ && !options_.noise && count <= kNoiseRuns;
       ++count) {
    Plan plan = base_plan_;
    plan.identity_seed += count;
    RECKON_ASSIGN_OR_RETURN(
        const Run other,
        RunReference(plan, {.perturbation = count, .probes = false}, none));
    baseline_->LearnNoise(plain_.trace(), other.trace());
  }
  baseline_->SetFaultFree(plain_.trace(), period);
  if (can_search_) RECKON_RETURN_IF_ERROR(RunAtEachRest());
  LearnHistory(*baseline_);
  return absl::OkStatus();
}

absl::Status Simulator::RunFaultFree(Variation variation) {
  Surveyor surveyor;
  RECKON_ASSIGN_OR_RETURN(plain_,
                          RunReference(base_plan_, variation, surveyor));
  std::vector<SurveyedAction> actions = surveyor.TakeActions();
  // Of a loop that never ends, the first turns stand for the rest.
  constexpr size_t kMostActionsOfLoop = 300;
  const Trace& trace = plain_.trace();
  std::map<size_t, size_t> counts;
  std::erase_if(actions, [&](const SurveyedAction& each) {
    const bool loops = each.steps < trace.steps.size()
                           ? trace.steps[each.steps].after_loop
                           : LoopsInScenario(trace) && !trace.at_rest;
    return loops && ++counts[each.steps] > kMostActionsOfLoop;
  });
  shape_ = RunShape(scenario(), trace, actions);
  if (!scenario().is_derived()) return absl::OkStatus();
  // The steps before a variant's own have their faults in the scenario itself.
  const size_t first = FirstDerived(scenario().steps);
  std::erase_if(shape_.faults, [&](const SingleFault& each) {
    return each.steps +
               (each.choices[0].kind == ChoiceKind::kEarlyStep ? 1 : 0) <=
           first;
  });
  return absl::OkStatus();
}

absl::StatusOr<absl::Duration> Simulator::FindSchedule() {
  if (options_.period) return *options_.period;
  if (driver_.real_time() || plain_.trace().panic ||
      (options_.timetable && options_.timetable->empty()))
    return absl::ZeroDuration();
  Chooser none;
  const Plan plan = {.identity_seed = options_.identity_seed};
  absl::Duration period;
  for (const int cycles : {kCyclesOfASchedule, kCyclesOfGrowth}) {
    RECKON_ASSIGN_OR_RETURN(
        const Run run,
        RunReference(plan,
                     {.quiet = std::max(scenario().quiet, kLongestPeriod),
                      .cycles_of_a_schedule = cycles,
                      .probes = false},
                     none));
    period = KeepsFighting(run.trace()) ? absl::ZeroDuration()
                                        : run.world->period_survey().period;
    if (period == absl::ZeroDuration() || !KeepsGrowing(run.trace())) break;
    period = absl::ZeroDuration();
  }
  if (period == absl::ZeroDuration()) return period;
  RECKON_ASSIGN_OR_RETURN(
      const Run timed,
      RunReference(plan,
                   {.quiet = std::max(scenario().quiet, period * 3 / 2),
                    .makes_timetable = true,
                    .probes = false},
                   none));
  const PeriodSurvey& survey = timed.world->period_survey();
  if (!timed.trace().at_rest || !timed.trace().loops.empty())
    return absl::ZeroDuration();
  if (!options_.timetable) base_plan_.timetable = survey.timetable;
  return survey.period;
}

// What is wrong without any fault must not use up the other runs.
void Simulator::AllowForFaultFreeFindings() {
  const Trace& trace = plain_.trace();
  if (LoopsInScenario(trace)) {
    size_t longest = 0;
    for (size_t index = 0; index < shape_.positions.size(); ++index) {
      longest =
          std::max(longest, shape_.positions[index] -
                                (index == 0 ? 0 : shape_.positions[index - 1]));
    }
    base_plan_.most_actions = (driver_.real_time() ? 1 : 2) * longest + 100;
  }
  if (!trace.panic) return;
  if (driver_.real_time() && trace.steps.empty() && !trace.at_rest) {
    can_search_ = false;
    return;
  }
  if (!plain_.world->options().fatal) {
    can_search_ = absl::c_any_of(trace.reconciles,
                                 [](const ReconcileRecord& each) {
                                   return each.outcome.has_value();
                                 }) ||
                  absl::c_any_of(trace.effects, [](const Effect& each) {
                    return each.author.is_controller();
                  });
    return;
  }
  // It would kill each worker, so the runs end before that step.
  const size_t safe =
      trace.at_rest || trace.steps.empty() ? 0 : trace.steps.size() - 1;
  can_search_ = safe > 0;
  base_plan_.steps_left_out = scenario().steps.size() - safe;
  std::erase_if(shape_.faults,
                [&](const SingleFault& each) { return each.steps > safe; });
}

absl::Status Simulator::RunAtEachRest() {
  const std::vector<Step>& steps = scenario().steps;
  std::vector<size_t> rests;
  for (const Rest& rest : baseline_->fault_free().rests()) {
    if (rest.steps > 0 && !steps[rest.steps - 1].only_looks() &&
        (!scenario().is_derived() || scenario().NeedsFreshRun(rest.steps)))
      rests.push_back(rest.steps);
  }
  // A variant whose first step changes nothing has no more to show.
  if (scenario().is_derived() &&
      OutcomeOfDerivedStep(*baseline_) == StepOutcome::kRefused)
    rests.clear();
  Chooser none;
  for (const size_t taken :
       Sample(rests, effort_ == Effort::kQuick ? 1
                     : driver_.real_time()     ? kMostRestsInRealTime
                                               : kMostRests)) {
    Plan plan = base_plan_;
    plan.steps_left_out = steps.size() - taken;
    const bool is_last =
        std::all_of(steps.begin() + taken, steps.end(),
                    [](const Step& step) { return step.only_looks(); });
    if (!is_last &&
        (plan.timetable.empty() || steps[taken].kind != Step::Kind::kWait))
      shorter_plans_.push_back(plan);
    // If the first step only creates, the two runs would be alike.
    if ((taken == 1 && plain_.trace().steps[0].created) ||
        !scenario().NeedsFreshRun(taken))
      continue;
    RECKON_ASSIGN_OR_RETURN(
        Run fresh,
        RunReference(plan, {.steps_first = true, .probes = false}, none));
    baseline_->AddFresh(fresh_.emplace_back(std::move(fresh)).trace());
  }
  return absl::OkStatus();
}

SimulatorOptions Simulator::QuickOptionsFor(const Scenario& other) const {
  // A step that takes this many times the actions of the whole run is a loop.
  constexpr uint64_t kTimesLonger = 5;
  constexpr uint64_t kFewestActions = 1'500;
  SimulatorOptions options = options_;
  options.interrupted = nullptr;
  options.noise = baseline_->noise();
  options.period = baseline_->period();
  options.most_actions = base_plan_.most_actions;
  if (options.most_actions == 0 && !driver_.real_time())
    options.most_actions =
        kFewestActions + kTimesLonger * shape_.positions.back();
  // Each step that is not the scenario's gets the time of the one before it.
  std::vector<absl::Duration> times = base_plan_.timetable;
  if (!times.empty()) {
    times.resize(std::min(times.size(), FirstDerived(other.steps) + 1));
    const absl::Duration gap =
        times.back() -
        (times.size() > 1 ? times[times.size() - 2] : absl::ZeroDuration());
    while (times.size() <= other.steps.size())
      times.push_back(times.back() + gap);
  }
  options.timetable = std::move(times);
  return options;
}

absl::Status Simulator::CheckSteps() {
  const Trace& trace = plain_.trace();
  for (const KindTraits& kind : scenario().kinds) {
    if (trace.catalog->FindKind(kind.type.api_version, kind.type.kind) ==
            nullptr &&
        !trace.panic) {
      return absl::InvalidArgumentError(
          absl::StrCat("kinds: ", NoKindMatch(kind.type).message()));
    }
  }
  for (size_t index = 0; index < trace.steps.size(); ++index) {
    const Step& step = scenario().steps[index];
    if (step.derived) continue;
    // CheckAssertions judges the server's answer, but a client may refuse too.
    const std::vector<const Exchange*> exchanges =
        ExchangesOfStep(trace, index);
    if (step.refusal && !exchanges.empty()) continue;
    std::string why(plain_.world->step_answers()[index].message());
    // The server only warns of a patch's misspelt field, and drops it.
    for (const Exchange* exchange : exchanges) {
      for (const std::string& path : UnknownFields(trace, *exchange)) {
        if (why.empty()) why = absl::StrCat("unknown field \"", path, "\"");
      }
    }
    if (why.empty()) continue;
    absl::Status error = absl::InvalidArgumentError(
        absl::StrCat(step.place, "step ", index + 1, " (", step.ToString(),
                     ") was refused: ", why));
    // An earlier failure, or a webhook's panic, may be why.
    const uint64_t end = exchanges.empty() ? trace.steps[index].sequence
                                           : exchanges.back()->sequence;
    if (absl::c_none_of(plain_.findings, [&](const Finding& each) {
          return each.level == Level::kFailure && each.judged_at != 0 &&
                 each.judged_at <= end && each.check != Check::kExpect;
        }))
      return error;
    stage_->AddNote(std::string(
        RunMask(scenario(), {&plain_.log()}).HideInError(error).message()));
  }
  return absl::OkStatus();
}

}  // namespace reckon::sim
