#include "sim/search/simulator.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/actor_names.h"
#include "model/event.pb.h"
#include "sim/checks/end_state.h"
#include "sim/run/scheduler.h"
#include "sim/search/surveyor.h"
#include "sim/search/worker_pool.h"

namespace reckon::sim {
namespace {

// After this many seeds, the rest of a long systematic pass takes every other
// one, so that a small budget still reaches random schedules.
constexpr uint64_t kSystematicFirst = 500;
constexpr int kNoiseRuns = 2;

absl::Status CheckElection(const Scenario& scenario, const Driver& driver) {
  const std::vector<Program> programs = driver.programs();
  for (const std::string& name : scenario.election) {
    if (std::none_of(programs.begin(), programs.end(),
                     [&](const Program& each) { return each.name == name; })) {
      return absl::InvalidArgumentError(
          absl::StrCat("election: there is no process named \"", name, "\""));
    }
  }
  return absl::OkStatus();
}

// Whether the user's steps make sense with no controller running. A delete of
// what a controller would have made does; a patch of it does not.
bool IsFreshStart(const Scenario& scenario, const Trace& trace) {
  if (!trace.at_rest || EndsFrozen(trace)) return false;
  for (size_t index = 0; index < scenario.steps.size(); ++index) {
    const Step& step = scenario.steps[index];
    const StepRecord& taken = trace.steps[index];
    if (step.orphans() ||
        (!taken.accepted && step.is_request() &&
         step.kind != Step::Kind::kDelete) ||
        (step.kind == Step::Kind::kApply && IsDeleting(taken.result))) {
      return false;
    }
  }
  return true;
}

// Each single choice; and each crash again, with the process staying down while
// the cluster moves on.
std::vector<std::vector<Choice>> SystematicPlans(const Scenario& scenario,
                                                 const Surveyor& surveyor) {
  std::vector<std::vector<Choice>> plans;
  for (const Choice& choice : surveyor.Choices()) {
    plans.push_back({choice});
    if (choice.kind == ChoiceKind::kCrash &&
        scenario.Allows(ChoiceKind::kReorder)) {
      plans.push_back({choice,
                       {.kind = ChoiceKind::kReorder,
                        .at = {.verb = ActionId::Verb::kStart,
                               .process = choice.process,
                               .occurrence = 2}}});
    }
  }
  return plans;
}

RunShape RunShapeOf(const Scenario& scenario, const Surveyor& surveyor) {
  std::set<ChoiceKind> faults;
  for (const Choice& choice : surveyor.Choices()) {
    if (!IsHold(choice.kind) && choice.kind != ChoiceKind::kEarlyStep) {
      faults.insert(choice.kind);
    }
  }
  return {
      surveyor.length(), scenario.steps.size(), {faults.begin(), faults.end()}};
}

bool WritesSecret(const Trace& trace) {
  return std::any_of(
      trace.effects.begin(), trace.effects.end(),
      [](const Effect& each) { return IsSecret(each.change.object); });
}

}  // namespace

const Finding* Run::failure() const {
  for (const Finding& finding : findings) {
    if (!finding.advice) return &finding;
  }
  return nullptr;
}

absl::StatusOr<std::unique_ptr<Simulator>> Simulator::Create(
    Scenario scenario, const Driver& driver, SimulatorOptions options) {
  RECKON_RETURN_IF_ERROR(ValidateWaivers(scenario));
  RECKON_RETURN_IF_ERROR(CheckElection(scenario, driver));
  std::unique_ptr<Simulator> simulator(new Simulator(driver, options));
  const absl::Status prepared = simulator->Prepare(scenario);
  if (prepared.ok()) return simulator;
  std::vector<const EventLog*> logs;
  if (simulator->plain_.world) logs.push_back(&simulator->plain_.log());
  return RunMask(scenario, logs).HideInError(prepared);
}

RunMask Simulator::MaskFor(std::vector<const EventLog*> logs) const {
  logs.push_back(&plain_.log());
  if (fresh_) logs.push_back(&fresh_->log());
  return RunMask(scenario(), logs);
}

absl::Status Simulator::Prepare(Scenario scenario) {
  RECKON_ASSIGN_OR_RETURN(assertions_, Assertions::Compile(scenario));
  RECKON_ASSIGN_OR_RETURN(stage_, Stage::Prepare(std::move(scenario)));
  RECKON_RETURN_IF_ERROR(RunReferences());
  RECKON_RETURN_IF_ERROR(Judge(plain_));
  RECKON_RETURN_IF_ERROR(CheckSteps());
  return absl::OkStatus();
}

absl::Status Simulator::RunReferences() {
  const auto play = [&](uint64_t identity_seed, RunOptions options,
                        Chooser& chooser) -> absl::StatusOr<Run> {
    const Plan plan = {.identity_seed = identity_seed};
    RECKON_ASSIGN_OR_RETURN(
        options.fatal,
        FindFatalTurn({RunSpec::Kind::kReference, plan, options.steps_first,
                       options.perturbation}));
    return Play(plan, chooser, options);
  };
  Surveyor surveyor;
  RECKON_ASSIGN_OR_RETURN(plain_, play(options_.identity_seed, {}, surveyor));
  systematic_ = SystematicPlans(scenario(), surveyor);
  shape_ = RunShapeOf(scenario(), surveyor);
  if (!plain_.trace().at_rest || plain_.trace().panic) return absl::OkStatus();

  Chooser none;
  for (int count = 1; count <= kNoiseRuns; ++count) {
    RECKON_ASSIGN_OR_RETURN(
        const Run other,
        play(options_.identity_seed + count, {.perturbation = count}, none));
    if (!other.trace().at_rest) continue;
    LearnNoise(plain_.trace(), other.trace(), scenario(), noise_);
  }
  RECKON_ASSIGN_OR_RETURN(
      Run fresh, play(options_.identity_seed, {.steps_first = true}, none));
  if (IsFreshStart(scenario(), fresh.trace())) fresh_ = std::move(fresh);
  return absl::OkStatus();
}

absl::Status Simulator::CheckSteps() const {
  // A finding says more about why a step was refused.
  if (plain_.failure() != nullptr) return absl::OkStatus();
  const Trace& trace = plain_.trace();
  for (size_t index = 0; index < trace.steps.size(); ++index) {
    std::string why(plain_.world->step_answers()[index].message());
    // The server only warns of a patch's misspelt field, and drops it.
    for (const Exchange& exchange : trace.exchanges) {
      if (!why.empty() || exchange.author.actor != kUserActor ||
          exchange.sequence < trace.steps[index].sequence ||
          (index + 1 < trace.steps.size() &&
           exchange.sequence > trace.steps[index + 1].sequence))
        continue;
      for (const std::string& path : UnknownFields(trace, exchange)) {
        why = absl::StrCat("unknown field \"", path, "\"");
      }
    }
    if (why.empty()) continue;
    const Step& step = scenario().steps[index];
    return absl::InvalidArgumentError(
        absl::StrCat(step.place, "step ", index + 1, " (", step.ToString(),
                     ") was refused: ", why));
  }
  return absl::OkStatus();
}

std::unique_ptr<Executor> Simulator::NewExecutor(int workers,
                                                 std::function<bool()> stop) {
  Runner runner = std::bind_front(&Simulator::Summarize, this);
  if (!driver_.Forks())
    return NewInlineExecutor(std::move(stop), std::move(runner));
  return NewForkExecutor({workers, options_.patience, std::move(stop)},
                         std::move(runner));
}

RunSummary Simulator::Summarize(const RunSpec& spec,
                                const ProgressCallback& progress) {
  const RunOptions options = {.on_turn = progress,
                              .steps_first = spec.steps_first,
                              .perturbation = spec.perturbation};
  Chooser none;
  const absl::StatusOr<Run> run =
      spec.kind == RunSpec::Kind::kSeed   ? RunSeed(spec.plan.seed, options)
      : spec.kind == RunSpec::Kind::kPlan ? RunPlan(spec.plan, options)
                                          : Play(spec.plan, none, options);
  if (!run.ok()) return {.error = std::string(run.status().message())};
  RunSummary summary;
  for (const Choice& choice : run->choices())
    summary.fired.push_back(choice.kind);
  if (run->failure() == nullptr) return summary;
  summary.choices = run->choices();
  summary.findings = {*run->failure()};
  // A message is told if its finding does not come again, and by then this
  // run's own Secrets are gone.
  if (WritesSecret(run->trace())) {
    const RunMask mask(scenario(), {&run->log()});
    for (Finding& finding : summary.findings) mask.Hide(finding.message);
  }
  return summary;
}

absl::StatusOr<std::optional<FatalTurn>> Simulator::FindFatalTurn(
    const RunSpec& spec) {
  // Such a controller cannot harm this process.
  if (!driver_.Forks() || driver_.real_time()) return std::nullopt;
  RECKON_ASSIGN_OR_RETURN(const std::optional<RunSummary> summary,
                          NewExecutor(1)->Execute(spec));
  if (!summary) return std::nullopt;
  if (summary->worker_died && !summary->fatal)
    return absl::InternalError(summary->error);
  return summary->fatal;
}

absl::StatusOr<Run> Simulator::Play(const Plan& plan, Chooser& chooser,
                                    RunOptions options) {
  Run run = {std::make_unique<World>(*stage_, plan, std::move(options))};
  driver_.BeginRun(plan.seed, run.world->now());
  sim::Play(*run.world, driver_, chooser);
  absl::Status ended = driver_.EndRun();
  ended.Update(run.world->status());
  if (ended.ok()) return run;
  // It may quote the controller.
  return RunMask(scenario(), {&run.log()}).HideInError(ended);
}

absl::Status Simulator::Judge(Run& run) const {
  World& world = *run.world;
  if (world.stopped()) return absl::OkStatus();
  assertions_.Check(scenario(), run.trace(), world.engine(), run.findings);
  RunChecks({scenario(), run.trace(), plain_.trace(),
             fresh_ ? &fresh_->trace() : nullptr, noise_},
            run.findings);
  for (const Finding& finding : run.findings) {
    if (finding.advice) continue;
    proto::Event event;
    event.mutable_finding()->set_name(finding.name);
    event.mutable_finding()->set_message(finding.message);
    event.mutable_finding()->set_event(finding.sequence);
    world.Record(event, {.actor = kSimulatorActor}, finding.key);
  }
  return world.status();
}

absl::StatusOr<Run> Simulator::RunSeed(uint64_t seed, RunOptions options) {
  Plan plan = {seed, options_.identity_seed};
  if (seed == 0) return RunPlan(plan, std::move(options));
  const uint64_t late = seed - std::min(seed, kSystematicFirst);
  const uint64_t place = seed - late + late / 2;
  if (late % 2 == 0 && place <= systematic_.size()) {
    plan.choices = systematic_[place - 1];
    return RunPlan(plan, std::move(options));
  }
  const std::unique_ptr<Chooser> chooser = NewRandomChooser(seed, shape_);
  RECKON_ASSIGN_OR_RETURN(Run run, Play(plan, *chooser, std::move(options)));
  RECKON_RETURN_IF_ERROR(Judge(run));
  return run;
}

absl::StatusOr<Run> Simulator::RunPlan(const Plan& plan, RunOptions options) {
  GuidedChooser chooser(plan.choices);
  RECKON_ASSIGN_OR_RETURN(Run run, Play(plan, chooser, std::move(options)));
  RECKON_RETURN_IF_ERROR(Judge(run));
  return run;
}

absl::StatusOr<Run> Simulator::RunPlanSafely(const Plan& plan,
                                             RunOptions options) {
  RECKON_ASSIGN_OR_RETURN(options.fatal,
                          FindFatalTurn({RunSpec::Kind::kPlan, plan}));
  return RunPlan(plan, std::move(options));
}

}  // namespace reckon::sim
