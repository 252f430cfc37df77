#include "drivers/protocol/second_runs.h"

#include <functional>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "model/json.h"
#include "sim/search/worker_pool.h"

namespace reckon {
namespace {

constexpr char kLikelyCauses[] =
    "the order of a map or set, a random number, a race between the "
    "controller's\nown threads, or state that outlives its process";

std::string ReplayRemarks(const sim::Failure& failure,
                          const sim::Replayed& again,
                          absl::string_view likely_causes) {
  std::string text;
  if (failure.seed != 0 && failure.choices.empty() && failure.reproduced &&
      !failure.variant) {
    text =
        "no fault is needed: it comes from the controller's own order of maps, "
        "threads or random numbers\n";
  }
  if (again.divergence.empty()) return text;
  return absl::StrCat(
      text, again.harmless ? "replayed in another order: " : "NOT REPLAYED: ",
      again.divergence, "\n", AfterDifference(again, likely_causes));
}

// Makes `run(0)` to `run(count - 1)` in forks. Nothing for those that failed,
// or that an interruption cut short.
std::vector<std::optional<SecondRun>> InWorkers(
    size_t count, RemoteWorkers& workers,
    const std::function<absl::StatusOr<SecondRun>(size_t)>& run) {
  std::vector<std::optional<SecondRun>> results(count);
  sim::WorkerPool pool(
      {.workers = workers.count(),
       .jobs_in_hand = 1,
       .stop = [&] { return workers.interrupted(); },
       .on_fork = std::bind_front(&RemoteWorkers::Forked, &workers)},
      [&](const std::string& job, const sim::ProgressCallback&) {
        const absl::StatusOr<SecondRun> second = run(std::stoul(job));
        if (!second.ok()) return std::string();
        return ToJson(
            Value::Object({{"replayed", second->replayed},
                           {"remarks", second->remarks},
                           {"notes", Value::Strings(workers.TakeNotes())}}));
      });
  for (size_t index = 0; index < count; ++index) {
    if (!pool.Submit(absl::StrCat(index)).ok()) return results;
  }
  for (std::optional<SecondRun>& result : results) {
    const absl::StatusOr<Value> told =
        ParseJson(pool.Next().bytes.value_or(""));
    if (!told.ok()) continue;
    result = {(*told)["replayed"].as_bool(), (*told)["remarks"].copy_string()};
    for (const Value& note : (*told)["notes"].items())
      workers.AddNote(note.as_string());
  }
  return results;
}

}  // namespace

absl::StatusOr<std::map<const sim::Failure*, SecondRun>> RunFindingsAgain(
    const sim::Report& report, const sim::Scenario& scenario,
    const sim::Driver& driver, RemoteWorkers& workers,
    absl::string_view likely_causes) {
  std::vector<const sim::Failure*> failures = report.findings();
  std::erase_if(failures, [](const sim::Failure* each) {
    return each->finding.check == sim::Check::kUntested || each->is_fatal;
  });
  const auto run = [&](size_t index) -> absl::StatusOr<SecondRun> {
    RECKON_ASSIGN_OR_RETURN(
        const sim::Replayed again,
        sim::ReplayLog(failures[index]->log, scenario, driver,
                       {.tries_past_difference = kTries}));
    return SecondRun{again.divergence.empty() || again.harmless,
                     ReplayRemarks(*failures[index], again, likely_causes)};
  };
  std::vector<std::optional<SecondRun>> made(failures.size());
  // After an interruption there is no time to start another worker.
  if (workers.count() > 1 && failures.size() > 1 && !workers.interrupted())
    made = InWorkers(failures.size(), workers, run);
  std::map<const sim::Failure*, SecondRun> runs;
  for (size_t index = 0; index < failures.size(); ++index) {
    if (!made[index]) {
      RECKON_ASSIGN_OR_RETURN(made[index], run(index));
    }
    runs[failures[index]] = *made[index];
  }
  return runs;
}

std::string AfterDifference(const sim::Replayed& replayed,
                            absl::string_view likely_causes) {
  if (replayed.divergence.empty()) return "";
  std::string text;
  if (!replayed.difference_at_rest.empty()) {
    text = absl::StrCat("  at rest:    ", replayed.difference_at_rest, "\n");
  }
  absl::StrAppend(&text, "it carried on by the log's choices, and ");
  if (!replayed.same_verdict) {
    absl::StrAppend(&text, "the same finding did not come again in ", kTries,
                    " tries\n");
  } else if (replayed.findings.empty()) {
    absl::StrAppend(&text, "again there was no finding\n");
  } else {
    absl::StrAppend(&text, "the same finding came again\n");
  }
  return absl::StrCat(
      text, "likely cause: ",
      likely_causes.empty() ? kLikelyCauses : Printable(likely_causes), "\n");
}

}  // namespace reckon
