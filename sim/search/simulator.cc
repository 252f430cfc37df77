#include "sim/search/simulator.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/actor_names.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "sim/checks/waivers.h"
#include "sim/run/scheduler.h"
#include "sim/search/driver_workers.h"
#include "sim/search/random_chooser.h"
#include "sim/search/steered_chooser.h"
#include "sim/search/variant_runs.h"
#include "sim/variants/variants.h"

namespace reckon::sim {
namespace {

absl::Status CheckElection(const Scenario& scenario, const Driver& driver) {
  const std::vector<Program> programs = driver.programs();
  for (const std::string& name : scenario.election) {
    if (absl::c_none_of(
            programs, [&](const Program& each) { return each.name == name; })) {
      return absl::InvalidArgumentError(
          absl::StrCat("election: there is no process named \"", name, "\""));
    }
  }
  return absl::OkStatus();
}

bool WritesSecret(const Trace& trace) {
  return absl::c_any_of(trace.effects, [](const Effect& each) {
    return IsSecret(each.change.object);
  });
}

proto::Event EventOf(const Finding& finding) {
  proto::Event event;
  if (finding.key != ObjectKey()) SetKey(finding.key, *event.mutable_key());
  proto::Finding& message = *event.mutable_finding();
  message.set_name(finding.name);
  message.set_message(finding.message);
  message.set_event(finding.sequence);
  message.set_warning(finding.level == Level::kWarning);
  message.set_judged_at(finding.judged_at);
  return event;
}

}  // namespace

Plan Run::plan() const {
  Plan plan = world->plan();
  plan.choices = choices();
  plan.variant = variant;
  return plan;
}

const Finding* Run::failure() const {
  return !findings.empty() && findings.front().level == Level::kFailure
             ? &findings.front()
             : nullptr;
}

Loss Run::loss() const {
  if (!trace().panic) return Loss::kNone;
  const std::string& message = trace().panic->message;
  if (const std::optional<FatalTurn>& fatal = world->options().fatal;
      fatal && fatal->what == message)
    return message == kNeverReturned ? Loss::kHung : Loss::kDied;
  if (absl::StartsWith(message, kWorkerHung)) return Loss::kHung;
  return absl::StartsWith(message, kWorkerDied) ? Loss::kDied : Loss::kNone;
}

absl::StatusOr<std::unique_ptr<Simulator>> Simulator::Create(
    Scenario scenario, const Driver& driver, SimulatorOptions options) {
  RECKON_RETURN_IF_ERROR(ValidateWaivers(scenario));
  RECKON_RETURN_IF_ERROR(CheckElection(scenario, driver));
  std::unique_ptr<Simulator> simulator(
      new Simulator(driver, std::move(options)));
  RECKON_RETURN_IF_ERROR(simulator->Prepare(
      Stage::Prepare(scenario, driver.programs()), scenario));
  return simulator;
}

Simulator::Simulator(const Driver& driver, SimulatorOptions options)
    : driver_(driver), options_(std::move(options)) {}

Simulator::~Simulator() = default;

absl::StatusOr<std::shared_ptr<Simulator>> Simulator::With(Scenario scenario,
                                                           Effort effort) {
  SimulatorOptions options = {.identity_seed = options_.identity_seed,
                              .patience = options_.patience,
                              .waits_longer = options_.waits_longer};
  if (effort == Effort::kQuick) options = QuickOptionsFor(scenario);
  // In real time, each run that is spared is seconds.
  if (driver_.real_time()) options.noise = baseline_->noise();
  std::shared_ptr<Simulator> simulator(
      new Simulator(driver_, std::move(options)));
  simulator->effort_ = effort;
  simulator->SetVariants({});
  RECKON_RETURN_IF_ERROR(simulator->Prepare(stage_->With(scenario), scenario));
  return simulator;
}

const Variants& Simulator::variants() {
  if (!variant_runs_)
    SetVariants(can_search_ ? DeriveVariants(*baseline_) : Variants());
  return variant_runs_->variants();
}

void Simulator::SetVariants(Variants variants) {
  variant_runs_ = std::make_unique<VariantRuns>(*this, std::move(variants));
}

SeedLayout Simulator::seeds() {
  return {shape_.faults.size(), variants().all.size()};
}

uint64_t Simulator::GroupOf(uint64_t seed) {
  const SeedUse use = seeds().Of(seed);
  return use.is_variant() ? variant_runs_->FirstDraw(use).first : 0;
}

RunMask Simulator::MaskFor(std::vector<const EventLog*> logs) const {
  logs.push_back(&plain_.log());
  for (const Run& fresh : fresh_) logs.push_back(&fresh.log());
  return RunMask(scenario(), logs);
}

absl::Status Simulator::Prepare(absl::StatusOr<std::unique_ptr<Stage>> stage,
                                const Scenario& given) {
  const absl::Status prepared = [&]() -> absl::Status {
    RECKON_ASSIGN_OR_RETURN(stage_, std::move(stage));
    RECKON_ASSIGN_OR_RETURN(baseline_, Baseline::Create(scenario()));
    trials_ = NewExecutor(1);
    RECKON_RETURN_IF_ERROR(RunReferences());
    RECKON_RETURN_IF_ERROR(Judge(plain_));
    unmatched_paths_ = baseline_->ignored().UsersPaths();
    for (const std::string& path :
         PathsMatchedBy(plain_.trace(), unmatched_paths_))
      std::erase(unmatched_paths_, path);
    return CheckSteps();
  }();
  trials_.reset();
  if (prepared.ok()) return prepared;
  std::vector<const EventLog*> logs;
  if (plain_.world) logs.push_back(&plain_.log());
  return RunMask(given, logs).HideInError(prepared);
}

std::vector<std::string> Simulator::PathsMatchedBy(
    const Trace& trace, const std::vector<std::string>& paths) const {
  std::vector<std::string> matched = paths;
  std::erase_if(matched, [&](const std::string& path) {
    return absl::c_none_of(trace.effects, [&](const Effect& effect) {
      return baseline_->ignored().IsPresent(path, effect.change.object);
    });
  });
  return matched;
}

std::unique_ptr<Executor> Simulator::NewExecutor(int workers,
                                                 std::function<bool()> stop) {
  Runner runner = std::bind_front(&Simulator::Summarize, this);
  if (!driver_.Forks())
    return NewInlineExecutor(std::move(stop), std::move(runner));
  return NewForkExecutor({.workers = workers,
                          .patience = options_.patience,
                          .stop = std::move(stop)},
                         std::move(runner));
}

RunSummary Simulator::Summarize(const RunSpec& spec,
                                const ProgressCallback& progress) {
  const RunOptions options = {.on_turn = progress, .variation = spec.variation};
  GuidedChooser chooser(spec.plan.choices);
  return SummaryOf(
      spec.kind == RunSpec::Kind::kSeed   ? RunSeed(spec.plan.seed, options)
      : spec.kind == RunSpec::Kind::kPlan ? RunPlan(spec.plan, options)
                                          : Play(spec.plan, chooser, options));
}

RunSummary Simulator::SummaryOf(const absl::StatusOr<Run>& run) const {
  if (!run.ok()) return {.error = std::string(run.status().message())};
  RunSummary summary = {
      .findings = run->findings,
      .skipped = {run->skipped.begin(), run->skipped.end()},
      .used_waivers = {run->used_waivers.begin(), run->used_waivers.end()},
      .matched_paths = PathsMatchedBy(run->trace(), unmatched_paths_),
      .used_permissions = {run->world->used_permissions().begin(),
                           run->world->used_permissions().end()},
      .variant = run->variant,
      .loss = run->loss()};
  if (run->simulator)
    summary.outcome = OutcomeOfDerivedStep(run->simulator->baseline());
  for (const Choice& choice : run->choices())
    summary.fired.push_back(choice.kind);
  if (summary.findings.empty()) return summary;
  summary.plan = run->plan();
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
  RECKON_ASSIGN_OR_RETURN(
      const std::optional<RunSummary> summary,
      trials_ ? trials_->Execute(spec) : NewExecutor(1)->Execute(spec));
  if (!summary) return std::nullopt;
  if (summary->worker_died && !summary->fatal)
    return absl::InternalError(summary->error);
  return summary->fatal;
}

absl::StatusOr<Run> Simulator::Play(const Plan& plan, Chooser& chooser,
                                    RunOptions options) {
  options.waits_longer = options_.waits_longer;
  Run run = {.world = std::make_shared<World>(*stage_, driver_, plan,
                                              std::move(options))};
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
  const RunView view(scenario(), run.trace(), baseline_->noise(),
                     baseline_->ignored());
  CheckResults results =
      RunChecks({view, *baseline_, stage_->assertions, world.engine()});
  run.used_waivers = RemoveWaived(
      scenario(), run.trace().departures.empty() && !scenario().is_derived(),
      results.findings);
  RemoveEffectsOfDenial(results);
  run.findings = std::move(results.findings);
  run.skipped = std::move(results.skipped);
  for (const Finding& finding : run.findings) {
    if (finding.level == Level::kNote) continue;
    proto::Event event = EventOf(finding);
    world.Record(event, {.actor = kSimulatorActor});
  }
  return world.status();
}

absl::StatusOr<Run> Simulator::RunSeedSafely(uint64_t seed) {
  RECKON_ASSIGN_OR_RETURN(const std::optional<FatalTurn> fatal,
                          FindFatalTurn({.plan = {.seed = seed}}));
  RECKON_ASSIGN_OR_RETURN(const Run run, RunSeed(seed, {.fatal = fatal}));
  if (run.variant != 0) return RunPlanSafely(run.plan());
  return RunPlan(run.plan(), {.fatal = fatal});
}

absl::StatusOr<Run> Simulator::RunSeed(uint64_t seed, RunOptions options) {
  const SeedUse use = seeds().Of(seed);
  if (use.is_variant())
    return variant_runs_->RunSeed(seed, use, std::move(options));
  Plan plan = base_plan_;
  plan.seed = seed;
  if (use.kind == SeedUse::Kind::kSingleFault)
    plan.choices = shape_.faults[use.index].choices;
  if (seed == 0 || !plan.choices.empty() || shape_.faults.empty())
    return RunPlan(plan, std::move(options));
  Random random(use.index);
  // The probes must also meet what faults leave behind before the last step.
  if (!shorter_plans_.empty() && random.Below(6) == 0) {
    plan.steps_left_out =
        shorter_plans_[random.Below(shorter_plans_.size())].steps_left_out;
  }
  const std::unique_ptr<Chooser> chooser =
      random.Below(3) == 0 ? NewRandomChooser(random.Next(), shape_)
                           : NewSteeredChooser(random.Next(), shape_);
  return RunChosen(plan, *chooser, std::move(options));
}

absl::StatusOr<Run> Simulator::RunChosen(const Plan& plan, Chooser& chooser,
                                         RunOptions options) {
  RECKON_ASSIGN_OR_RETURN(Run run, Play(plan, chooser, std::move(options)));
  RECKON_RETURN_IF_ERROR(Judge(run));
  return run;
}

absl::StatusOr<Run> Simulator::RunPlan(const Plan& plan, RunOptions options) {
  if (plan.variant != 0)
    return variant_runs_->RunPlan(plan, std::move(options));
  GuidedChooser chooser(plan.choices);
  return RunChosen(plan, chooser, std::move(options));
}

absl::StatusOr<Run> Simulator::RunPlanSafely(const Plan& plan,
                                             RunOptions options) {
  // Made here, so that the child process need not make it too.
  if (plan.variant != 0)
    RECKON_RETURN_IF_ERROR(
        variant_runs_->SimulatorOf(plan.variant, Effort::kCareful).status());
  RECKON_ASSIGN_OR_RETURN(options.fatal,
                          FindFatalTurn({RunSpec::Kind::kPlan, plan}));
  return RunPlan(plan, std::move(options));
}

absl::StatusOr<std::vector<SingleFault>> Simulator::FaultsAfter(
    const Plan& plan) {
  if (plan.choices.empty()) return shape_.faults;
  Surveyor surveyor(plan.choices);
  RECKON_ASSIGN_OR_RETURN(const Run run, RunReference(plan, {}, surveyor));
  return RankSingleFaults(scenario(), run.trace(), surveyor.TakeActions());
}

}  // namespace reckon::sim
