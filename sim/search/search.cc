#include "sim/search/search.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "engine/catalog.h"
#include "sim/search/causes.h"
#include "sim/search/confirmation.h"
#include "sim/search/coverage_counter.h"
#include "sim/search/explain.h"
#include "sim/search/replay.h"
#include "sim/search/simulator.h"
#include "sim/search/workers.h"

namespace reckon::sim {
namespace {

// How long shrinking may go on once a search is interrupted. What sends SIGTERM
// follows it with SIGKILL after ten seconds or so.
constexpr absl::Duration kLastShrinking = absl::Seconds(2);

std::string InterruptionNote(const Report& report) {
  return absl::StrCat("the search was interrupted by ", report.interruption,
                      report.failures.empty()
                          ? " before its budget was spent, so it is not a pass"
                          : ", so there may be more findings, and shorter runs "
                            "that show these");
}

template <typename Item, typename List>
std::vector<Item*> Joined(List& first, List& second) {
  std::vector<Item*> items;
  for (List* list : {&first, &second}) {
    for (Item& item : *list) items.push_back(&item);
  }
  return items;
}

void HideSecrets(const Simulator& simulator, Report& report) {
  std::vector<const EventLog*> logs;
  for (const Failure* each : report.findings()) logs.push_back(&each->log);
  report.mask = std::make_shared<const RunMask>(simulator.MaskFor(logs));
  for (Failure* each : report.findings()) {
    report.mask->Hide(each->finding);
    report.mask->Hide(each->symptoms);
    report.mask->Hide(each->waivers);
    report.mask->Hide(each->choices);
    if (!each->scenario.is_null()) report.mask->Hide(each->scenario);
  }
  report.mask->Hide(report.coverage.noise);
  report.mask->Hide(report.coverage.unmatched);
  report.mask->Hide(report.notes);
  for (const auto& [waiver, runs] : std::exchange(report.coverage.waived, {})) {
    std::string hidden = waiver;
    report.mask->Hide(hidden);
    report.coverage.waived[hidden] += runs;
  }
}

class Searcher {
 public:
  Searcher(Simulator& simulator, Confirmation& confirmation, Workers& workers,
           const SearchOptions& options)
      : simulator_(simulator),
        confirmation_(confirmation),
        workers_(workers),
        options_(options),
        coverage_(simulator) {
    report_.scenario = simulator.scenario().name;
    report_.release = simulator.plain().trace().catalog->release();
    report_.notes = simulator.scenario().notes;
    report_.strict = options.strict;
    report_.shard = options.shard;
  }

  absl::StatusOr<Report> Search() {
    AddFaultFree(simulator_.plain().plan(), simulator_.plain().findings);
    if (!causes_.all().empty()) TellProgress();
    if (!HasEnough()) workers_.Enter(simulator_);
    RECKON_RETURN_IF_ERROR(ProbeEachRest());
    if (simulator_.can_search() && !HasEnough()) {
      RECKON_RETURN_IF_ERROR(RunSeeds());
    } else {
      report_.schedules = 1;
    }
    report_.failures.clear();
    report_.warnings.clear();
    for (const auto& [field, cause] : without_effect_) {
      if (coverage_.OutcomeOf(field) == StepOutcome::kNoEffect)
        causes_.Add(cause.seed, cause.plan, cause.finding);
    }
    RECKON_RETURN_IF_ERROR(Explain(
        causes_, workers_.losses(), simulator_, options_,
        [&] { return MayShrink(); }, report_));
    if (fatal_) report_.failures.push_back(*std::move(fatal_));
    if (report_.schedules == 0 && report_.interruption.empty())
      RECKON_RETURN_IF_ERROR(ReportNoSchedules());
    RECKON_RETURN_IF_ERROR(KeepLog());
    report_.coverage = coverage_.Result();
    AddNotes();
    HideSecrets(simulator_, report_);
    return std::move(report_);
  }

 private:
  bool Interrupted() {
    if (!report_.interruption.empty()) return true;
    if (options_.interruption) report_.interruption = options_.interruption();
    if (report_.interruption.empty()) return false;
    // A run in real time takes seconds.
    shrink_until_ =
        absl::Now() + (simulator_.driver().real_time() ? absl::ZeroDuration()
                                                       : kLastShrinking);
    return true;
  }

  bool MayShrink() { return !Interrupted() || absl::Now() < shrink_until_; }

  bool HasEnough() const {
    return options_.stop_at_first &&
           absl::c_any_of(causes_.all(), [&](const Cause& each) {
             return options_.strict || each.finding.level == Level::kFailure;
           });
  }

  void AddFaultFree(const Plan& plan, const Findings& findings) {
    causes_.AddFaultFree(plan, findings);
    for (const Finding& finding : findings) {
      if (finding.level == Level::kNote && noted_.insert(finding.name).second) {
        report_.notes.push_back(
            absl::StrCat(finding.name, ": ", finding.message));
      }
    }
  }

  absl::Status ProbeEachRest() {
    std::unique_ptr<Executor> executor =
        simulator_.NewExecutor(1, [&] { return Interrupted(); });
    for (const Plan& plan : simulator_.shorter_plans()) {
      if (HasEnough() || Interrupted()) break;
      RECKON_ASSIGN_OR_RETURN(std::optional<RunSummary> summary,
                              executor->Execute({RunSpec::Kind::kPlan, plan}));
      if (!summary || (!summary->error.empty() && Interrupted())) break;
      if (summary->fatal) return ReportFatal(plan, *summary->fatal);
      if (!summary->error.empty()) return absl::InternalError(summary->error);
      coverage_.Add(std::nullopt, *summary);
      Findings confirmed;
      for (const Finding& finding : summary->findings) {
        // The whole run has judged that point already, but for the probes.
        if (causes_.IsKnown(finding)) continue;
        RECKON_ASSIGN_OR_RETURN(const Findings real,
                                Confirmed(plan, finding, {finding}));
        confirmed.insert(confirmed.end(), real.begin(), real.end());
      }
      AddFaultFree(plan, confirmed);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Findings> Confirmed(const Plan& plan, const Finding& lead,
                                     const Findings& findings) {
    absl::StatusOr<Findings> confirmed =
        confirmation_.Confirmed(plan, lead, findings);
    // What was found before an interruption is told as it is.
    return !confirmed.ok() && Interrupted() ? findings : confirmed;
  }

  absl::Status RunSeeds() {
    const Shard& shard = options_.shard;
    const uint64_t jobs = shard.Size(options_.first_seed, options_.seeds);
    const auto seed_of = [&](uint64_t job) {
      return shard.FirstSeed(options_.first_seed) + job * shard.count;
    };
    const absl::Time deadline = absl::Now() + options_.time;
    // Before the workers are forked, so that they need not each derive them.
    simulator_.variants();
    const std::unique_ptr<Executor> executor =
        workers_.NewSeedExecutor(simulator_, [&] { return Interrupted(); });
    uint64_t submitted = 0;
    for (uint64_t job = 0; job < jobs; ++job) {
      while (submitted < jobs && submitted - job < executor->capacity() &&
             !Interrupted()) {
        const uint64_t seed = seed_of(submitted++);
        RECKON_RETURN_IF_ERROR(executor->Submit({.plan = {.seed = seed}},
                                                simulator_.GroupOf(seed)));
      }
      if (job == submitted) break;
      std::optional<RunSummary> summary = executor->Next();
      // The interruption itself may have ended the run with an error.
      if (!summary || (!summary->error.empty() && Interrupted())) continue;
      if (const std::optional<FatalTurn> fatal = summary->fatal) {
        // The same run, up to the turn that its worker did not come back from.
        summary = simulator_.SummaryOf(
            simulator_.RunSeed(seed_of(job), {.fatal = fatal}));
        summary->fatal = fatal;
      }
      RECKON_RETURN_IF_ERROR(Count(seed_of(job), *summary));
      TellProgress();
      if (absl::Now() >= deadline || HasEnough() ||
          workers_.has_waited_enough())
        break;
    }
    return absl::OkStatus();
  }

  absl::Status Count(uint64_t seed, const RunSummary& summary) {
    if (!summary.error.empty())
      return absl::InternalError(
          absl::StrCat("seed ", seed, ": ", summary.error));
    ++report_.schedules;
    for (const ChoiceKind kind : summary.fired) ++report_.fired[kind];
    coverage_.Add(seed, summary);
    workers_.Count(seed, summary);
    Findings findings = summary.findings;
    // Another value of the same field may yet have an effect.
    std::erase_if(findings, [&](const Finding& each) {
      if (each.check != Check::kNoEffect || summary.variant == 0) return false;
      if (const auto field =
              simulator_.variants().all[summary.variant - 1].field)
        without_effect_.try_emplace(*field, Cause{each, summary.plan, seed});
      return true;
    });
    if (const Finding* lead = causes_.LeadOf(findings)) {
      // Most such warnings are only listed, and need no noise to be right.
      const bool is_new = causes_.IsNew(*lead) &&
                          lead->check != Check::kDrift &&
                          summary.loss == Loss::kNone;
      RECKON_ASSIGN_OR_RETURN(
          const Findings real,
          is_new ? Confirmed(summary.plan, *lead, findings) : findings);
      if (const Finding* first = causes_.LeadOf(real))
        causes_.Add(seed, summary.plan, *first);
    }
    return absl::OkStatus();
  }

  void TellProgress() {
    if (!options_.on_progress) return;
    const std::vector<Cause>& causes = causes_.all();
    const auto failures = absl::c_count_if(causes, [](const Cause& each) {
      return each.finding.level == Level::kFailure;
    });
    if (failures != std::ssize(report_.failures) ||
        causes.size() != report_.failures.size() + report_.warnings.size()) {
      report_.failures.clear();
      report_.warnings.clear();
      if (!mask_) mask_ = simulator_.MaskFor({});
      for (const Cause& cause : causes) {
        Failure found = {.finding = cause.finding, .seed = cause.seed};
        mask_->Hide(found.finding);
        (found.finding.level == Level::kFailure ? report_.failures
                                                : report_.warnings)
            .push_back(std::move(found));
      }
    }
    options_.on_progress(report_);
  }

  // Reports a run that killed or hung its worker, as it is: each try at
  // shrinking it would cost another.
  absl::Status ReportFatal(const Plan& plan, const FatalTurn& turn) {
    RECKON_ASSIGN_OR_RETURN(const Run run,
                            simulator_.RunPlan(plan, {.fatal = turn}));
    // A waiver may accept it.
    if (run.failure() == nullptr || fatal_) return absl::OkStatus();
    fatal_ = {.finding = *run.failure(),
              .seed = plan.seed,
              .schedules = 1,
              .choices = plan.choices,
              .choices_before_shrinking = plan.choices.size(),
              .waivers = {Cause{*run.failure()}.ToWaiver()},
              .is_fatal = true};
    return Illustrate(run, simulator_, *fatal_);
  }

  absl::Status ReportNoSchedules() {
    Failure& failure = report_.failures.emplace_back(Failure{
        .finding = Finding::Of(
            Check::kUntested, {"no-schedules"},
            options_.seeds == 0
                ? "this search tested nothing: its budget is 0 schedules"
                : "this search tested nothing: its shard has none of the "
                  "seeds")});
    RECKON_ASSIGN_OR_RETURN(
        failure.log,
        CopyOf(simulator_.plain().log(), simulator_.plain().log().head()));
    return absl::OkStatus();
  }

  absl::Status KeepLog() {
    if (!options_.keep_seed || fatal_ || Interrupted()) return absl::OkStatus();
    RECKON_ASSIGN_OR_RETURN(const Run run,
                            simulator_.RunSeedSafely(*options_.keep_seed));
    report_.kept.emplace().seed = *options_.keep_seed;
    RECKON_ASSIGN_OR_RETURN(report_.kept->log,
                            CopyOf(run.log(), run.log().head()));
    return absl::OkStatus();
  }

  void AddNotes() {
    std::vector<std::string>& notes = report_.notes;
    for (std::string& note : workers_.Notes()) notes.push_back(std::move(note));
    for (std::string& note : confirmation_.Notes())
      notes.push_back(std::move(note));
    if (const absl::Duration period = simulator_.baseline().period();
        period != absl::ZeroDuration()) {
      notes.push_back(absl::StrCat(
          "the controller acts on a schedule, about every ",
          absl::FormatDuration(
              absl::Trunc(period + absl::Milliseconds(500), absl::Seconds(1))),
          ", so runs are compared at fixed times and not at rest"));
    }
    const Coverage::Count total = report_.coverage.Total();
    if (!report_.interruption.empty()) {
      notes.push_back(InterruptionNote(report_));
    } else if (!simulator_.can_search()) {
      notes.emplace_back(
          "no fault was tried, since the controller cannot run at all");
    } else if (report_.schedules == 0 || HasEnough()) {
      return;
    } else if (report_.fired.empty() &&
               report_.coverage.TotalOfVariants().tried == 0) {
      notes.emplace_back(
          "this search tested only the fault-free run: no fault fired");
    } else if (options_.shard.count == 1) {
      NoteUntried(SeedUse::Kind::kSingleFault, total, "single faults");
      NoteUntried(SeedUse::Kind::kVariant, report_.coverage.TotalOfVariants(),
                  "variants");
    }
  }

  void NoteUntried(SeedUse::Kind kind, const Coverage::Count& count,
                   absl::string_view what) {
    const uint64_t budget = simulator_.seeds().SeedsForAll(kind);
    if (budget <= options_.first_seed + report_.schedules ||
        count.tried == count.possible)
      return;
    report_.notes.push_back(absl::StrCat(count.possible - count.tried, " ",
                                         what, " were not tried; a budget of ",
                                         budget, " schedules tries all"));
  }

  Simulator& simulator_;
  Confirmation& confirmation_;
  Workers& workers_;
  const SearchOptions& options_;
  Causes causes_;
  CoverageCounter coverage_;
  std::optional<Failure> fatal_;
  std::set<std::string> noted_;
  std::map<size_t, Cause> without_effect_;  // By Variant::field.
  Report report_;
  std::optional<RunMask> mask_;  // For the findings so far.
  // Once the search is interrupted.
  absl::Time shrink_until_;
};

absl::StatusOr<Report> SearchWith(Scenario scenario, const Driver& driver,
                                  const SearchOptions& options) {
  scenario.cluster = scenario.cluster.OverriddenBy(options.cluster);
  Workers workers(options);
  RECKON_ASSIGN_OR_RETURN(
      const std::unique_ptr<Simulator> simulator,
      Simulator::Create(scenario, driver,
                        {.patience = options.patience, .interrupted = [&] {
                           return options.interruption &&
                                  !options.interruption().empty();
                         }}));
  Confirmation confirmation(*simulator, options.tries);
  RECKON_ASSIGN_OR_RETURN(const bool confirmed,
                          confirmation.ConfirmsFaultFree());
  if (confirmed)
    return Searcher(*simulator, confirmation, workers, options).Search();
  // The fault-free run itself was cut short, so no run can be compared with it.
  RECKON_ASSIGN_OR_RETURN(
      Report report,
      Searcher(confirmation.patient(), confirmation, workers, options)
          .Search());
  report.notes.emplace_back(
      "the controller acts after --quiet has passed, so every run waited "
      "longer; raise --quiet");
  return report;
}

}  // namespace

std::vector<Failure*> Report::findings() {
  return Joined<Failure>(failures, warnings);
}

std::vector<const Failure*> Report::findings() const {
  return Joined<const Failure>(failures, warnings);
}

absl::StatusOr<Shard> Shard::Parse(absl::string_view text) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits('/', 1));
  Shard shard;
  if (!absl::SimpleAtoi(parts.first, &shard.index) ||
      !absl::SimpleAtoi(parts.second, &shard.count) ||
      shard.index >= shard.count) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a shard is I/N, with I from 0 to N-1, and not \"", text, "\""));
  }
  return shard;
}

absl::StatusOr<Report> Search(const Scenario& scenario, const Driver& driver,
                              const SearchOptions& options) {
  if (options.shard.index >= options.shard.count) {
    return absl::InvalidArgumentError(
        "a shard's index must be below its count");
  }
  Report none = {.scenario = scenario.name, .shard = options.shard};
  const auto interrupted = [&] {
    if (options.interruption) none.interruption = options.interruption();
    return !none.interruption.empty();
  };
  if (!interrupted()) {
    absl::StatusOr<Report> report = SearchWith(scenario, driver, options);
    if (!absl::IsCancelled(report.status()) || !interrupted()) return report;
  }
  none.notes.push_back(InterruptionNote(none));
  none.mask = std::make_shared<const RunMask>(RunMask(scenario, {}));
  return none;
}

}  // namespace reckon::sim
