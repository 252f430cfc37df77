#include "sim/search/flags.h"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "model/json.h"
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

absl::Status Write(const std::string& path, const std::string& text) {
  if (path.empty()) return absl::OkStatus();
  std::ofstream file(path);
  if (file << text << std::flush) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("cannot write ", path));
}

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
    RECKON_RETURN_IF_ERROR(Write(status, ""));
  }
  for (const char* name : {"TEST_SHARD_INDEX", "JOB_COMPLETION_INDEX"}) {
    if (const char* index = std::getenv(name)) {
      return Shard::Parse(absl::StrCat(index, "/", shards));
    }
  }
  return absl::InvalidArgumentError(
      "--shards needs JOB_COMPLETION_INDEX; outside a Job, use --shard I/N");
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

absl::StatusOr<bool> RunSearchJob(const SearchJob& job,
                                  const Scenario& scenario,
                                  const std::string& scenario_path,
                                  const Driver& driver,
                                  const std::string& program,
                                  const std::string& tail) {
  SearchOptions options = job.options;
  options.on_progress = TerminalProgress();
  RECKON_ASSIGN_OR_RETURN(Report report, Search(scenario, driver, options));
  options.on_progress = nullptr;

  absl::Status saved;
  if (!job.log.empty() && !report.failures.empty()) {
    saved = SaveLog(report.failures.front(), job.log);
  } else if (!job.logs.empty()) {
    saved = SaveLogs(report, job.logs, report.scenario);
  }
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
  RECKON_RETURN_IF_ERROR(
      Write(job.json, ToIndentedJson(ReportJson(report)) + "\n"));
  RECKON_RETURN_IF_ERROR(Write(job.junit, ReportJunit(report)));
  RECKON_RETURN_IF_ERROR(saved);
  return report.failures.empty();
}

}  // namespace reckon::sim
