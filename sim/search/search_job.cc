#include "sim/search/search_job.h"

#include <csignal>
#include <filesystem>
#include <iostream>
#include <set>

#include "absl/strings/str_cat.h"
#include "log/files/stop_signals.h"
#include "log/new_log.h"
#include "sim/search/interruption.h"
#include "sim/search/report_files.h"
#include "sim/search/saved_logs.h"

namespace reckon::sim {
namespace {

// A search can take hours, so what would keep its results from being saved must
// come out first.
absl::Status CheckOutputs(const SearchJob& job) {
  std::set<std::filesystem::path> places;
  for (const std::string& path : {job.log, job.json, job.junit}) {
    std::error_code error;
    if (path.empty() || std::filesystem::is_other(path, error)) continue;
    if (!places
             .insert(std::filesystem::weakly_canonical(
                 std::filesystem::absolute(path, error), error))
             .second) {
      return absl::InvalidArgumentError(
          absl::StrCat(path, " is named by two of --log, --json and --junit"));
    }
  }
  if (!job.log.empty()) RECKON_RETURN_IF_ERROR(CheckNewLog(job.log));
  if (!job.logs.empty()) RECKON_RETURN_IF_ERROR(CheckLogsDirectory(job.logs));
  return CheckReportFiles({job.json, job.junit});
}

// Tries each output, whatever became of the one before.
absl::Status SaveOutputs(const SearchJob& job, Report& report) {
  absl::Status saved;
  // Another shard may have taken the name meanwhile.
  if (!job.log.empty() && !report.findings().empty()) {
    saved.Update(SaveLogAtFreeName(*report.findings().front(), job.log));
  }
  if (!job.log.empty() && report.kept &&
      (report.findings().empty() ||
       (job.logs.empty() && job.options.seeds != 1))) {
    saved.Update(SaveLogAtFreeName(*report.kept, job.log));
  }
  if (!job.logs.empty())
    saved.Update(SaveLogs(report, job.logs, report.scenario));
  saved.Update(WriteReportFiles({job.json, job.junit}, {ReportJson(report)}));
  return saved;
}

int ExitStatusOf(const Report& report) {
  constexpr int kBySignal = 128;
  if (!report.failures.empty() || (report.strict && !report.warnings.empty()))
    return 1;
  if (report.interruption.empty()) return 0;
  // Bazel ends a test that times out with SIGTERM.
  const int signal = StopSignals::Received();
  return kBySignal + (signal != 0 ? signal : SIGTERM);
}

std::string ReleaseFlags(const ReleaseChoice& choice) {
  return absl::StrCat(
      choice.version.empty()
          ? ""
          : " --kubernetes-version " + ShellWord(choice.version),
      choice.gates.empty() ? ""
                           : " --feature-gates " + ShellWord(choice.gates));
}

}  // namespace

absl::StatusOr<int> RunSearchJob(const SearchJob& job, const Scenario& scenario,
                                 const std::string& scenario_path,
                                 const Driver& driver,
                                 const std::string& program,
                                 const std::string& tail) {
  RECKON_RETURN_IF_ERROR(CheckOutputs(job));
  const StopSignals signals;
  SearchOptions options = job.options;
  options.interruption = Interruption;
  options.on_progress = TerminalProgress();
  RECKON_ASSIGN_OR_RETURN(Report report, Search(scenario, driver, options));
  options.on_progress = nullptr;

  const absl::Status saved = SaveOutputs(job, report);
  std::cout << ReportText(report, [&](const Failure& failure) {
    return absl::StrCat(
        failure.log_path.empty()
            ? ""
            : absl::StrCat("view:   reckon ui ", ShellWord(failure.log_path),
                           "\n"),
        "replay: ", ShellWord(program),
        failure.log_path.empty()
            ? absl::StrCat(" explore ", ShellWord(scenario_path),
                           " --seeds 1 --first-seed ", failure.seed,
                           ReleaseFlags(options.cluster))
            : absl::StrCat(" replay ", ShellWord(failure.log_path)),
        tail);
  }) << std::flush;
  RECKON_RETURN_IF_ERROR(saved);
  return ExitStatusOf(report);
}

}  // namespace reckon::sim
