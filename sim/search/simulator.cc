#include "sim/search/simulator.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "engine/actor_names.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "sim/checks/waivers.h"
#include "sim/run/scheduler.h"
#include "sim/search/random_chooser.h"
#include "sim/search/steered_chooser.h"

namespace reckon::sim {
namespace {

constexpr uint64_t kSeedsPerCombination = 3;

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
  return plan;
}

const Finding* Run::failure() const {
  return !findings.empty() && findings.front().level == Level::kFailure
             ? &findings.front()
             : nullptr;
}

absl::StatusOr<std::unique_ptr<Simulator>> Simulator::Create(
    Scenario scenario, const Driver& driver, SimulatorOptions options) {
  RECKON_RETURN_IF_ERROR(ValidateWaivers(scenario));
  RECKON_RETURN_IF_ERROR(CheckElection(scenario, driver));
  std::unique_ptr<Simulator> simulator(
      new Simulator(driver, std::move(options)));
  const absl::Status prepared = simulator->Prepare(scenario);
  if (prepared.ok()) return simulator;
  std::vector<const EventLog*> logs;
  if (simulator->plain_.world) logs.push_back(&simulator->plain_.log());
  return RunMask(scenario, logs).HideInError(prepared);
}

RunMask Simulator::MaskFor(std::vector<const EventLog*> logs) const {
  logs.push_back(&plain_.log());
  for (const Run& fresh : fresh_) logs.push_back(&fresh.log());
  return RunMask(scenario(), logs);
}

absl::Status Simulator::Prepare(Scenario given) {
  RECKON_ASSIGN_OR_RETURN(assertions_, Assertions::Compile(given));
  RECKON_ASSIGN_OR_RETURN(stage_, Stage::Prepare(std::move(given)));
  RECKON_ASSIGN_OR_RETURN(baseline_, Baseline::Create(scenario()));
  RECKON_RETURN_IF_ERROR(RunReferences());
  RECKON_RETURN_IF_ERROR(Judge(plain_));
  unmatched_paths_ = baseline_->ignored().UsersPaths();
  for (const std::string& path :
       PathsMatchedBy(plain_.trace(), unmatched_paths_))
    std::erase(unmatched_paths_, path);
  return CheckSteps();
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
  return NewForkExecutor({workers, options_.patience, std::move(stop)},
                         std::move(runner));
}

RunSummary Simulator::Summarize(const RunSpec& spec,
                                const ProgressCallback& progress) {
  const RunOptions options = {.on_turn = progress, .variation = spec.variation};
  GuidedChooser chooser(spec.plan.choices);
  const absl::StatusOr<Run> run =
      spec.kind == RunSpec::Kind::kSeed   ? RunSeed(spec.plan.seed, options)
      : spec.kind == RunSpec::Kind::kPlan ? RunPlan(spec.plan, options)
                                          : Play(spec.plan, chooser, options);
  if (!run.ok()) return {.error = std::string(run.status().message())};
  RunSummary summary = {
      .findings = run->findings,
      .skipped = {run->skipped.begin(), run->skipped.end()},
      .used_waivers = {run->used_waivers.begin(), run->used_waivers.end()},
      .matched_paths = PathsMatchedBy(run->trace(), unmatched_paths_)};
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
  RECKON_ASSIGN_OR_RETURN(const std::optional<RunSummary> summary,
                          NewExecutor(1)->Execute(spec));
  if (!summary) return std::nullopt;
  if (summary->worker_died && !summary->fatal)
    return absl::InternalError(summary->error);
  return summary->fatal;
}

absl::StatusOr<Run> Simulator::Play(const Plan& plan, Chooser& chooser,
                                    RunOptions options) {
  options.waits_longer = options_.waits_longer;
  Run run = {
      std::make_unique<World>(*stage_, driver_, plan, std::move(options))};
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
      RunChecks({view, *baseline_, assertions_, world.engine()});
  run.used_waivers = RemoveWaived(scenario(), run.trace().departures.empty(),
                                  results.findings);
  run.findings = std::move(results.findings);
  run.skipped = std::move(results.skipped);
  for (const Finding& finding : run.findings) {
    if (finding.level == Level::kNote) continue;
    proto::Event event = EventOf(finding);
    world.Record(event, {.actor = kSimulatorActor});
  }
  return world.status();
}

std::optional<size_t> Simulator::SingleFaultOf(uint64_t seed) const {
  const uint64_t place = seed - seed / kSeedsPerCombination;
  if (seed % kSeedsPerCombination == 0 || place > shape_.faults.size())
    return std::nullopt;
  return place - 1;
}

uint64_t Simulator::SeedsForAllSingleFaults() const {
  const uint64_t count = shape_.faults.size();
  return count == 0 ? 1 : count + (count - 1) / (kSeedsPerCombination - 1) + 1;
}

absl::StatusOr<Run> Simulator::RunSeedSafely(uint64_t seed) {
  RECKON_ASSIGN_OR_RETURN(const std::optional<FatalTurn> fatal,
                          FindFatalTurn({.plan = {.seed = seed}}));
  RECKON_ASSIGN_OR_RETURN(const Run run, RunSeed(seed, {.fatal = fatal}));
  return RunPlan(run.plan(), {.fatal = fatal});
}

absl::StatusOr<Run> Simulator::RunSeed(uint64_t seed, RunOptions options) {
  Plan plan = base_plan_;
  plan.seed = seed;
  if (const std::optional<size_t> single = SingleFaultOf(seed))
    plan.choices = shape_.faults[*single].choices;
  if (seed == 0 || !plan.choices.empty() || shape_.faults.empty())
    return RunPlan(plan, std::move(options));
  Random random(seed);
  // The probes must also meet what faults leave behind before the last step.
  if (!shorter_plans_.empty() && random.Below(6) == 0) {
    plan.steps_left_out =
        shorter_plans_[random.Below(shorter_plans_.size())].steps_left_out;
  }
  const std::unique_ptr<Chooser> chooser =
      random.Below(3) == 0 ? NewRandomChooser(random.Next(), shape_)
                           : NewSteeredChooser(random.Next(), shape_);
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

absl::StatusOr<std::vector<SingleFault>> Simulator::FaultsAfter(
    const Plan& plan) {
  if (plan.choices.empty()) return shape_.faults;
  Surveyor surveyor(plan.choices);
  RECKON_ASSIGN_OR_RETURN(const Run run, RunReference(plan, {}, surveyor));
  return RankSingleFaults(scenario(), run.trace(), surveyor.actions());
}

}  // namespace reckon::sim
