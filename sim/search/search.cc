#include "sim/search/search.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "inspect/story.h"
#include "sim/search/replay.h"
#include "sim/search/shrink.h"
#include "sim/search/simulator.h"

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

void HideSecrets(const Simulator& simulator, Report& report) {
  std::vector<const EventLog*> logs;
  for (const Failure& failure : report.failures) logs.push_back(&failure.log);
  report.mask = std::make_shared<const RunMask>(simulator.MaskFor(logs));
  for (Failure& failure : report.failures) {
    report.mask->Hide(failure.finding);
    report.mask->Hide(failure.choices);
  }
  report.mask->Hide(report.notes);
}

bool FailsAs(const absl::StatusOr<Run>& run, const std::string& name) {
  return run.ok() && run->failure() != nullptr && run->failure()->name == name;
}

class Searcher {
 public:
  Searcher(Simulator& simulator, const SearchOptions& options)
      : simulator_(simulator), options_(options) {
    report_.scenario = simulator.scenario().name;
    report_.notes = simulator.scenario().notes;
  }

  absl::StatusOr<Report> Search() {
    const Run& plain = simulator_.plain();
    for (const Finding& finding : plain.findings) {
      if (finding.advice) {
        report_.notes.push_back(
            absl::StrCat(finding.name, ": ", finding.message));
      }
    }
    if (plain.failure() != nullptr) {
      report_.schedules = 1;
      report_.failures.push_back({.schedules = 1});
      RECKON_RETURN_IF_ERROR(Illustrate(plain, report_.failures.back()));
      return std::move(report_);
    }
    RECKON_RETURN_IF_ERROR(RunSeeds());
    for (Failure& failure : report_.failures) {
      if (failure.story.empty()) RECKON_RETURN_IF_ERROR(Explain(failure));
    }
    MergeCauses();
    if (!report_.interruption.empty()) {
      report_.notes.push_back(InterruptionNote(report_));
    } else if (plain.trace().reconciles.empty() &&
               std::none_of(plain.trace().exchanges.begin(),
                            plain.trace().exchanges.end(),
                            [](const Exchange& each) {
                              return each.author.is_controller();
                            })) {
      report_.notes.emplace_back(
          "this search tested nothing: no controller ever reconciled");
    } else if (report_.fired.empty()) {
      report_.notes.emplace_back(
          "this search tested only the plain order: no fault fired");
    }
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

  absl::Status RunSeeds() {
    const auto [index, stride] = options_.shard;
    const uint64_t skipped =
        (index + stride - options_.first_seed % stride) % stride;
    const uint64_t jobs = options_.seeds <= skipped
                              ? 0
                              : (options_.seeds - skipped - 1) / stride + 1;
    const auto seed_of = [&, stride = stride](uint64_t job) {
      return options_.first_seed + skipped + job * stride;
    };
    const absl::Time deadline = absl::Now() + options_.time;
    const std::unique_ptr<Executor> executor = simulator_.NewExecutor(
        options_.workers > 0 ? options_.workers : AvailableCores(),
        [&] { return Interrupted(); });
    uint64_t submitted = 0;
    for (uint64_t job = 0; job < jobs; ++job) {
      while (submitted < jobs && submitted - job < executor->capacity() &&
             !Interrupted()) {
        RECKON_RETURN_IF_ERROR(
            executor->Submit({.plan = {.seed = seed_of(submitted++)}}));
      }
      if (job == submitted) break;
      const std::optional<RunSummary> summary = executor->Next();
      // The interruption itself may have ended the run with an error.
      if (!summary || (!summary->error.empty() && Interrupted())) continue;
      if (summary->fatal) return ReportFatal(seed_of(job), *summary->fatal);
      RECKON_RETURN_IF_ERROR(Count(seed_of(job), *summary));
      if (options_.on_progress) options_.on_progress(report_);
      if (absl::Now() >= deadline ||
          (options_.stop_at_first && !report_.failures.empty()))
        break;
    }
    return absl::OkStatus();
  }

  absl::Status Count(uint64_t seed, const RunSummary& summary) {
    if (!summary.error.empty()) {
      return absl::InternalError(
          absl::StrCat("seed ", seed, ": ", summary.error));
    }
    ++report_.schedules;
    for (const ChoiceKind kind : summary.fired) ++report_.fired[kind];
    if (summary.findings.empty()) return absl::OkStatus();
    for (Failure& failure : report_.failures) {
      if (summary.findings[0].name != failure.finding.name) continue;
      ++failure.schedules;
      return absl::OkStatus();
    }
    report_.failures.push_back(
        {.finding = summary.findings[0],
         .seed = seed,
         .schedules = 1,
         .choices = summary.choices,
         .choices_before_shrinking = summary.choices.size()});
    return absl::OkStatus();
  }

  // Reports a seed that killed or hung its worker, as it is: each try at
  // shrinking it would cost another.
  absl::Status ReportFatal(uint64_t seed, const FatalTurn& turn) {
    const RunOptions fatal = {.fatal = turn};
    RECKON_ASSIGN_OR_RETURN(const Run found, simulator_.RunSeed(seed, fatal));
    Failure failure = {.seed = seed,
                       .schedules = 1,
                       .choices = found.choices(),
                       .choices_before_shrinking = found.choices().size()};
    RECKON_ASSIGN_OR_RETURN(const Run run,
                            simulator_.RunPlan(PlanOf(failure), fatal));
    RECKON_RETURN_IF_ERROR(Illustrate(run, failure));
    ++report_.schedules;
    report_.failures.push_back(std::move(failure));
    report_.notes.push_back(absl::StrCat("the search ended at seed ", seed,
                                         ", whose worker ", turn.what));
    return absl::OkStatus();
  }

  Plan PlanOf(const Failure& failure) const {
    return {failure.seed, simulator_.options().identity_seed, failure.choices};
  }

  // Shrinks in a worker, since a new order may be fatal, and tells the story.
  absl::Status Explain(Failure& failure) {
    const std::string name = failure.finding.name;
    std::unique_ptr<Executor> executor =
        simulator_.NewExecutor(1, [&] { return !MayShrink(); });
    int runs = 0;
    bool worker_died = false;
    failure.choices =
        Shrink(failure.choices, [&](const std::vector<Choice>& choices) {
          if (++runs > options_.shrink_runs || worker_died || !MayShrink())
            return false;
          Plan plan = PlanOf(failure);
          plan.choices = choices;
          const std::optional<RunSummary> summary =
              executor->Execute({RunSpec::Kind::kPlan, plan})
                  .value_or(std::nullopt);
          worker_died = !summary || summary->worker_died;
          return summary && !summary->findings.empty() &&
                 summary->findings[0].name == name;
        });
    executor.reset();
    absl::StatusOr<Run> run = simulator_.RunPlanSafely(PlanOf(failure));
    for (int tries = 1;
         !FailsAs(run, name) &&
         (absl::IsCancelled(run.status()) || tries < options_.tries);
         ++tries) {
      run = simulator_.RunPlanSafely(PlanOf(failure));
    }
    RECKON_RETURN_IF_ERROR(run.status());
    failure.reproduced = FailsAs(run, name);
    return Illustrate(*run, failure);
  }

  absl::Status Illustrate(const Run& run, Failure& failure) const {
    if (failure.reproduced && run.failure() != nullptr) {
      failure.finding = *run.failure();
    }
    RECKON_ASSIGN_OR_RETURN(failure.story,
                            TellStory(run.log(), *run.trace().catalog));
    RECKON_ASSIGN_OR_RETURN(failure.log, CopyOf(run.log(), run.log().head()));
    if (run.choices().empty()) return absl::OkStatus();
    const EventLog& plain = simulator_.plain().log();
    RECKON_ASSIGN_OR_RETURN(failure.fault_free, CopyOf(plain, plain.head()));
    return absl::OkStatus();
  }

  // A failure whose shrunk run also shows another's finding has the same cause.
  void MergeCauses() {
    std::vector<Failure> causes;
    for (Failure& failure : report_.failures) {
      const auto same =
          std::find_if(causes.begin(), causes.end(), [&](const Failure& cause) {
            return ShowsFinding(cause.log, failure.finding.name) ||
                   ShowsFinding(failure.log, cause.finding.name);
          });
      if (same == causes.end()) {
        causes.push_back(std::move(failure));
      } else {
        same->schedules += failure.schedules;
      }
    }
    report_.failures = std::move(causes);
  }

  static bool ShowsFinding(const EventLog& log, const std::string& name) {
    const absl::StatusOr<Recording> recording = ReadRecording(log);
    return recording.ok() && std::count(recording->findings.begin(),
                                        recording->findings.end(), name) > 0;
  }

  Simulator& simulator_;
  const SearchOptions& options_;
  Report report_;
  // Once the search is interrupted.
  absl::Time shrink_until_;
};

}  // namespace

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
  Report none = {.scenario = scenario.name};
  const auto interrupted = [&] {
    if (options.interruption) none.interruption = options.interruption();
    return !none.interruption.empty();
  };
  if (!interrupted()) {
    const absl::StatusOr<std::unique_ptr<Simulator>> simulator =
        Simulator::Create(scenario, driver, {.patience = options.patience});
    if (simulator.ok()) {
      absl::StatusOr<Report> report = Searcher(**simulator, options).Search();
      if (report.ok()) HideSecrets(**simulator, *report);
      return report;
    }
    if (!absl::IsCancelled(simulator.status()) || !interrupted())
      return simulator.status();
  }
  none.notes.push_back(InterruptionNote(none));
  none.mask = std::make_shared<const RunMask>(RunMask(scenario, {}));
  return none;
}

}  // namespace reckon::sim
