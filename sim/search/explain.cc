#include "sim/search/explain.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "sim/checks/waivers.h"
#include "sim/search/replay.h"
#include "sim/search/run_story.h"
#include "sim/search/shrink.h"
#include "sim/search/shrink_steps.h"

namespace reckon::sim {
namespace {

// A report that is longer than this is not read. The rest are named in a note.
constexpr size_t kMostOfOneName = 3;
constexpr size_t kMostOfOneLevel = 12;

struct Explained {
  Failure failure;
  // Those of its shrunk run that no fault-free run has.
  Findings findings;
  bool fault_free = false;
};

void AddWaiver(const Waiver& waiver, Failure& failure) {
  if (!absl::c_linear_search(failure.waivers, waiver))
    failure.waivers.push_back(waiver);
}

void AddSymptom(const Finding& finding, const Waiver& waiver,
                Failure& failure) {
  if (absl::c_any_of(failure.waivers,
                     [&](const Waiver& each) { return each == waiver; }))
    return;
  if (KeyOf(finding) != KeyOf(failure.finding) &&
      absl::c_none_of(failure.symptoms, [&](const Finding& each) {
        return KeyOf(each) == KeyOf(finding);
      })) {
    failure.symptoms.push_back(finding);
  }
  AddWaiver(waiver, failure);
}

class Explainer {
 public:
  Explainer(const Causes& causes, const Workers::Losses& losses,
            Simulator& simulator, const SearchOptions& options,
            const std::function<bool()>& may_shrink)
      : causes_(causes),
        losses_(losses),
        simulator_(simulator),
        options_(options),
        may_shrink_(may_shrink) {}

  absl::Status Explain(Report& report) {
    std::vector<const Cause*> order;
    for (const Cause& cause : causes_.all()) order.push_back(&cause);
    absl::c_stable_partition(order, [](const Cause* each) {
      return each->finding.level == Level::kFailure;
    });
    std::map<std::string, size_t> untold;  // By name.
    for (const Cause* cause : order) {
      if (Explained* same = ShownAlready(*cause)) {
        Merge(*cause, same->failure);
      } else if (!HasRoomFor(cause->finding)) {
        ++untold[cause->finding.name];
      } else {
        RECKON_RETURN_IF_ERROR(Add(*cause));
      }
    }
    for (Explained& each : explained_) {
      if (IsHabit(each.failure.finding) &&
          each.failure.waivers.size() > kMostOfOneName) {
        std::vector<Waiver> by_name;
        for (const Waiver& waiver : each.failure.waivers) {
          if (!absl::c_linear_search(by_name, Waiver(waiver.finding)))
            by_name.emplace_back(waiver.finding);
        }
        each.failure.waivers = std::move(by_name);
      }
      (each.failure.finding.level == Level::kFailure ? report.failures
                                                     : report.warnings)
          .push_back(std::move(each.failure));
    }
    for (const auto& [name, count] : untold) {
      report.notes.push_back(
          absl::StrCat(name, " was also found on ", count, " more ",
                       count == 1 ? "object" : "objects",
                       "; fix or waive the findings above to see it"));
    }
    return absl::OkStatus();
  }

 private:
  bool HasRoomFor(const Finding& finding) const {
    const auto count = [&](const auto& test) {
      return static_cast<size_t>(absl::c_count_if(
          explained_,
          [&](const Explained& each) { return test(each.failure.finding); }));
    };
    return count([&](const Finding& each) {
             return each.name == finding.name;
           }) < kMostOfOneName &&
           count([&](const Finding& each) {
             return each.level == finding.level;
           }) < kMostOfOneLevel;
  }

  // A cause whose shrunk run shows this one too, as a consequence.
  Explained* ShownAlready(const Cause& cause) {
    for (Explained& each : explained_) {
      const Finding& lead = each.failure.finding;
      if (IsHabit(lead) && lead.check == cause.finding.check) return &each;
      if (each.fault_free != cause.fault_free) continue;
      if (cause.fault_free
              ? IsEchoOf(lead, cause.finding)
              : FindLike(cause.finding, each.findings) != nullptr &&
                    AreRelated(lead, cause.finding))
        return &each;
    }
    return nullptr;
  }

  static void Merge(const Cause& cause, Failure& failure) {
    if (!cause.fault_free) failure.schedules += cause.runs;
    AddSymptom(cause.finding, cause.ToWaiver(), failure);
  }

  absl::Status Add(const Cause& cause) {
    Explained explained = {
        .failure = {.finding = cause.finding,
                    .seed = cause.seed,
                    .schedules = cause.runs,
                    .choices_before_shrinking = cause.plan.choices.size(),
                    .waivers = {cause.ToWaiver()}},
        .fault_free = cause.fault_free};
    Failure& failure = explained.failure;
    failure.is_fatal = losses_.contains(cause.seed);
    const Plan plan = failure.is_fatal ? cause.plan : Shrunk(cause);
    failure.choices = plan.choices;
    if (cause.fault_free && plan.steps_left_out == 0) {
      RECKON_RETURN_IF_ERROR(Tell(simulator_.plain(), failure));
      explained_.push_back(std::move(explained));
      return absl::OkStatus();
    }
    RECKON_ASSIGN_OR_RETURN(const Run run, RunAgain(plan, cause));
    const Finding* again = Recurring(cause, run);
    failure.reproduced = again != nullptr;
    if (again != nullptr) failure.finding = *again;
    for (const Finding& each : run.findings) {
      if (!cause.fault_free && each.level != Level::kNote &&
          !causes_.IsKnown(each))
        explained.findings.push_back(each);
    }
    // One fault, and so one cause, has more than one consequence.
    for (Explained& earlier : explained_) {
      const Finding& lead = earlier.failure.finding;
      if (cause.fault_free || earlier.fault_free ||
          FindLike(lead, explained.findings) == nullptr ||
          !(AreRelated(lead, failure.finding) ||
            earlier.failure.choices == failure.choices))
        continue;
      Merge(cause, earlier.failure);
      return absl::OkStatus();
    }
    for (const Finding& each : explained.findings) {
      if (absl::c_none_of(
              failure.waivers,
              [&](const Waiver& waiver) { return Accepts(waiver, each); }) &&
          !AreRelated(failure.finding, each)) {
        AddSymptom(each, WaiverFor(each), failure);
      }
    }
    RECKON_RETURN_IF_ERROR(Tell(run, failure));
    explained_.push_back(std::move(explained));
    return absl::OkStatus();
  }

  // The story of a scenario's own finding keeps the steps that its user knows.
  absl::Status Tell(const Run& run, Failure& failure) {
    std::optional<Run> smaller;
    if (failure.reproduced && !failure.is_fatal &&
        failure.finding.level == Level::kFailure) {
      absl::StatusOr<std::optional<Run>> shrunk =
          ShrinkSteps(simulator_, run, failure.finding, may_shrink_);
      if (!absl::IsCancelled(shrunk.status())) {
        RECKON_ASSIGN_OR_RETURN(smaller, std::move(shrunk));
      }
    }
    if (smaller || run.variant != 0) {
      failure.scenario = ScenarioAsWritten(
          ScenarioToKeep(smaller ? *smaller : run, failure.finding));
    }
    if (run.variant == 0) return Illustrate(run, simulator_, failure);
    failure.variant = simulator_.variants().all[run.variant - 1].kind;
    if (!smaller) return Illustrate(run, simulator_, failure);
    failure.finding = *FindLike(failure.finding, smaller->findings);
    failure.choices = smaller->choices();
    return Illustrate(*smaller, simulator_, failure);
  }

  // In a worker, since a new order may be fatal.
  Plan Shrunk(const Cause& cause) {
    Plan plan = cause.plan;
    if (plan.choices.empty()) return plan;
    const std::unique_ptr<Executor> executor =
        simulator_.NewExecutor(1, [&] { return !may_shrink_(); });
    int runs = 0;
    bool worker_died = false;
    plan.choices =
        Shrink(cause.plan.choices, [&](const std::vector<Choice>& choices) {
          if (++runs > options_.shrink_runs || worker_died || !may_shrink_())
            return false;
          plan.choices = choices;
          const std::optional<RunSummary> summary =
              executor->Execute({RunSpec::Kind::kPlan, plan})
                  .value_or(std::nullopt);
          worker_died =
              !summary || summary->worker_died || summary->loss != Loss::kNone;
          return summary &&
                 FindLike(cause.finding, summary->findings) != nullptr;
        });
    return plan;
  }

  const Finding* Recurring(const Cause& cause, const Run& run) const {
    const Finding* again = FindLike(cause.finding, run.findings);
    // A loop need not be caught in the same function each time.
    return again == nullptr && losses_.contains(cause.seed) &&
                   run.loss() == Loss::kHung
               ? run.failure()
               : again;
  }

  absl::StatusOr<Run> RunAgain(const Plan& plan, const Cause& cause) {
    if (const auto loss = losses_.find(cause.seed);
        loss != losses_.end() && loss->second && plan.variant == 0)
      return simulator_.RunPlan(plan, {.fatal = loss->second});
    for (int tries = 1;; ++tries) {
      absl::StatusOr<Run> run = simulator_.RunPlanSafely(plan);
      if (absl::IsCancelled(run.status())) continue;
      if (tries >= options_.tries ||
          (run.ok() && Recurring(cause, *run) != nullptr))
        return run;
    }
  }

  const Causes& causes_;
  const Workers::Losses& losses_;
  Simulator& simulator_;
  const SearchOptions& options_;
  const std::function<bool()>& may_shrink_;
  std::vector<Explained> explained_;
};

}  // namespace

absl::Status Illustrate(const Run& run, const Simulator& simulator,
                        Failure& failure) {
  RECKON_ASSIGN_OR_RETURN(failure.log,
                          WithLeadingFinding(run.log(), failure.finding));
  RECKON_ASSIGN_OR_RETURN(failure.story, StoryOf(run, failure.log));
  if (run.choices().empty()) return absl::OkStatus();
  const EventLog& plain =
      (run.simulator ? *run.simulator : simulator).plain().log();
  RECKON_ASSIGN_OR_RETURN(failure.fault_free, CopyOf(plain, plain.head()));
  return absl::OkStatus();
}

absl::Status Explain(const Causes& causes, const Workers::Losses& losses,
                     Simulator& simulator, const SearchOptions& options,
                     const std::function<bool()>& may_shrink, Report& report) {
  return Explainer(causes, losses, simulator, options, may_shrink)
      .Explain(report);
}

}  // namespace reckon::sim
