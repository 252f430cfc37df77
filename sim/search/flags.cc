#include "sim/search/flags.h"

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "log/files/stop_signals.h"
#include "log/new_log.h"
#include "sim/search/interruption.h"
#include "sim/search/report_files.h"
#include "sim/search/saved_logs.h"

namespace reckon::sim {
namespace {

constexpr SearchFlag kFlags[] = {
    {"--seeds", "N", "How many schedules to try"},
    {"--first-seed", "N", "The first of them"},
    {"--time", "TIME", "Stop after this long, such as 30s"},
    {"--stop-at-first", nullptr, "Stop at the first finding"},
    {"--workers", "N", "How many run at once; one a core by default"},
    {"--shard", "I/N", "Try every Nth seed, from I"},
    {"--shards", "N", "An Indexed Job's completions", "TEST_TOTAL_SHARDS"},
    {"--log", "LOG", "Save the first finding's log here"},
    {"--logs", "DIR", "Save every finding's log under here",
     "TEST_UNDECLARED_OUTPUTS_DIR"},
    {"--json", "FILE", "Write the report to this file"},
    {"--junit", "FILE", "Write JUnit XML to this file", "XML_OUTPUT_FILE"},
};

using Values = std::map<std::string, std::string>;

template <typename Number>
absl::Status ReadCount(const Values& values, const char* name, Number& count) {
  const std::string& text = values.at(name);
  if (text.empty() || (text[0] != '-' && absl::SimpleAtoi(text, &count))) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat(name, " takes a whole number, and not \"", text, "\""));
}

absl::StatusOr<Shard> ShardOf(const std::string& shard,
                              const std::string& shards) {
  if (!shard.empty()) return Shard::Parse(shard);
  if (shards.empty()) return Shard();
  // Bazel wants to hear that a test knows of sharding.
  if (const char* status = std::getenv("TEST_SHARD_STATUS_FILE")) {
    std::ofstream(status, std::ios::app).close();
  }
  for (const char* name : {"TEST_SHARD_INDEX", "JOB_COMPLETION_INDEX"}) {
    if (const char* index = std::getenv(name)) {
      return Shard::Parse(absl::StrCat(index, "/", shards));
    }
  }
  return absl::InvalidArgumentError(
      "--shards needs JOB_COMPLETION_INDEX; outside a Job, use --shard I/N");
}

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
  if (!job.log.empty() && !report.failures.empty()) {
    // Another shard may have taken the name meanwhile.
    saved.Update(SaveLogAtFreeName(report.failures.front(), job.log));
  }
  if (!job.logs.empty())
    saved.Update(SaveLogs(report, job.logs, report.scenario));
  saved.Update(WriteReportFiles({job.json, job.junit}, report));
  return saved;
}

int ExitStatusOf(const Report& report) {
  constexpr int kBySignal = 128;
  if (!report.failures.empty()) return 1;
  if (report.interruption.empty()) return 0;
  // Bazel ends a test that times out with SIGTERM.
  const int signal = StopSignals::Received();
  return kBySignal + (signal != 0 ? signal : SIGTERM);
}

}  // namespace

absl::Span<const SearchFlag> SearchFlags() { return kFlags; }

absl::StatusOr<SearchJob> ReadSearchFlags(
    const std::function<std::string(const char* name)>& typed,
    SearchOptions defaults) {
  Values values;
  for (const SearchFlag& flag : kFlags) {
    std::string& value = values[flag.name] = typed(flag.name);
    const char* inherited =
        flag.variable != nullptr ? std::getenv(flag.variable) : nullptr;
    if (value.empty() && inherited != nullptr) value = inherited;
  }
  SearchJob job = {std::move(defaults), values["--log"], values["--logs"],
                   values["--json"], values["--junit"]};
  SearchOptions& options = job.options;
  if (const std::string& time = values["--time"]; !time.empty()) {
    if (!absl::ParseDuration(time, &options.time)) {
      return absl::InvalidArgumentError("--time takes a duration such as 30s");
    }
    options.seeds = uint64_t{1} << 62;
  }
  RECKON_RETURN_IF_ERROR(ReadCount(values, "--seeds", options.seeds));
  RECKON_RETURN_IF_ERROR(ReadCount(values, "--first-seed", options.first_seed));
  RECKON_RETURN_IF_ERROR(ReadCount(values, "--workers", options.workers));
  options.stop_at_first = !values["--stop-at-first"].empty();
  RECKON_ASSIGN_OR_RETURN(options.shard,
                          ShardOf(values["--shard"], values["--shards"]));
  return job;
}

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
                           " --seeds 1 --first-seed ", failure.seed)
            : absl::StrCat(" replay ", ShellWord(failure.log_path)),
        tail);
  }) << std::flush;
  RECKON_RETURN_IF_ERROR(saved);
  return ExitStatusOf(report);
}

}  // namespace reckon::sim
