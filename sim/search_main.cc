#include "sim/search_main.h"

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "log/rocks_log.h"
#include "model/json.h"
#include "sim/search/report.h"

namespace reckon::sim {
namespace {

struct Flags {
  std::string program;
  std::string controllers;
  std::string path;  // Of the scenario or the log.

  SearchOptions search;
  std::string time;
  std::string shard;
  std::string shards;
  std::string log;
  std::string logs;
  std::string json;
  std::string junit;

  ReplayOptions replay;
  std::string stop_at;
  bool trap = false;
};

absl::Status Write(const std::string& path, const std::string& text) {
  if (path.empty()) return absl::OkStatus();
  std::ofstream file(path);
  if (file << text << std::flush) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("cannot write ", path));
}

absl::StatusOr<Shard> ShardOf(const Flags& flags) {
  if (!flags.shard.empty()) return Shard::Parse(flags.shard);
  if (flags.shards.empty()) return Shard();
  // Bazel wants to hear that a test knows of sharding.
  if (const char* status = std::getenv("TEST_SHARD_STATUS_FILE")) {
    RECKON_RETURN_IF_ERROR(Write(status, ""));
  }
  for (const char* name : {"TEST_SHARD_INDEX", "JOB_COMPLETION_INDEX"}) {
    if (const char* index = std::getenv(name)) {
      return Shard::Parse(absl::StrCat(index, "/", flags.shards));
    }
  }
  return absl::InvalidArgumentError(
      "--shards needs JOB_COMPLETION_INDEX; outside a Job, use --shard I/N");
}

// Whether all is well.
absl::StatusOr<bool> Explore(const Flags& flags, const Driver& driver) {
  RECKON_ASSIGN_OR_RETURN(const Scenario scenario, LoadScenario(flags.path));
  SearchOptions options = flags.search;
  RECKON_ASSIGN_OR_RETURN(options.shard, ShardOf(flags));
  if (!flags.time.empty() && !absl::ParseDuration(flags.time, &options.time)) {
    return absl::InvalidArgumentError("--time takes a duration such as 30s");
  }
  options.on_progress = TerminalProgress();
  RECKON_ASSIGN_OR_RETURN(Report report, Search(scenario, driver, options));
  options.on_progress = nullptr;

  absl::Status saved;
  if (!flags.log.empty() && !report.failures.empty()) {
    saved = CopyToRocksLog(report.failures.front().log, flags.log);
    if (saved.ok()) report.failures.front().log_path = flags.log;
  } else if (!flags.logs.empty()) {
    saved = SaveLogs(report, flags.logs, report.scenario);
  }
  std::cout << ReportText(report, [&](const Failure& failure) {
    return absl::StrCat(
        "replay: ", ShellWord(flags.program),
        failure.log_path.empty()
            ? absl::StrCat(" explore ", ShellWord(flags.path),
                           " --seeds 1 --first-seed ", failure.seed)
            : absl::StrCat(" replay ", ShellWord(failure.log_path)),
        " --controllers ", ShellWord(flags.controllers));
  });
  RECKON_RETURN_IF_ERROR(
      Write(flags.json, ToIndentedJson(ReportJson(report)) + "\n"));
  RECKON_RETURN_IF_ERROR(Write(flags.junit, ReportJunit(report)));
  RECKON_RETURN_IF_ERROR(saved);
  return report.failures.empty();
}

absl::StatusOr<bool> ReplayFile(const Flags& flags, const Driver& driver) {
  ReplayOptions options = flags.replay;
  if (!flags.stop_at.empty() &&
      !absl::SimpleAtoi(absl::StripPrefix(flags.stop_at, "@"),
                        &options.stop_at)) {
    return absl::InvalidArgumentError("--stop-at takes an event, such as @120");
  }
  if (flags.trap) options.on_stop = [] { std::raise(SIGTRAP); };
  RECKON_ASSIGN_OR_RETURN(const std::unique_ptr<RocksLog> log,
                          RocksLog::OpenReadOnly(flags.path));
  RECKON_ASSIGN_OR_RETURN(const Recording recording, ReadRecording(*log));
  RECKON_ASSIGN_OR_RETURN(const Replayed replayed,
                          ReplayLog(*log, recording.scenario, driver, options));
  std::cout << ReplayText(replayed, options);
  if (!flags.log.empty()) {
    RECKON_RETURN_IF_ERROR(CopyToRocksLog(replayed.log, flags.log));
  }
  return replayed.divergence.empty() && replayed.findings.empty();
}

CLI::App* DeclareExplore(CLI::App& app, Flags& flags) {
  CLI::App* explore = app.add_subcommand("explore", "Search for a failure");
  explore->add_option("SCENARIO", flags.path)->required();
  explore->add_option("--seeds", flags.search.seeds,
                      "How many schedules; 1000 unless --time is given");
  explore->add_option("--first-seed", flags.search.first_seed);
  explore->add_option("--time", flags.time,
                      "Stop after this long, such as 30s");
  explore->add_flag("--stop-at-first", flags.search.stop_at_first);
  explore->add_option("--workers", flags.search.workers,
                      "One a core by default");
  explore->add_option("--shard", flags.shard, "I/N: every Nth seed, from I");
  explore->add_option("--shards", flags.shards, "An Indexed Job's completions")
      ->envname("TEST_TOTAL_SHARDS");
  explore->add_option("--log", flags.log, "Save the first finding's log here");
  explore
      ->add_option("--logs", flags.logs, "Save every finding's log under here")
      ->envname("TEST_UNDECLARED_OUTPUTS_DIR");
  explore->add_option("--json", flags.json, "Write the report to this file");
  explore->add_option("--junit", flags.junit, "Write JUnit XML to this file")
      ->envname("XML_OUTPUT_FILE");
  return explore;
}

CLI::App* DeclareReplay(CLI::App& app, Flags& flags) {
  CLI::App* replay = app.add_subcommand("replay", "Run a logged run again");
  replay->add_option("LOG", flags.path)->required();
  replay->add_flag("--guided", flags.replay.guided,
                   "Carry on past differences");
  replay->add_option("--stop-at", flags.stop_at,
                     "End at this event, such as @120");
  replay->add_flag("--break", flags.trap,
                   "Raise SIGTRAP there, for a debugger");
  replay->add_option("--log", flags.log, "Save the new run's log here");
  return replay;
}

}  // namespace

int SearchMain(int argc, char** argv,
               const std::map<std::string, const Driver*>& drivers) {
  Flags flags = {.program = argv[0]};
  std::vector<std::string> names;
  for (const auto& [name, driver] : drivers) names.push_back(name);
  if (names.size() == 1) flags.controllers = names.front();
  CLI::App app("Simulates this program's controllers with reckon.");
  app.require_subcommand(1);
  CLI::App* explore = DeclareExplore(app, flags);
  for (CLI::App* command : {explore, DeclareReplay(app, flags)}) {
    command->add_option("--controllers", flags.controllers)
        ->check(CLI::IsMember(names))
        ->required(names.size() != 1);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (!flags.time.empty() && explore->count("--seeds") == 0) {
    flags.search.seeds = uint64_t{1} << 62;
  }
  const Driver& driver = *drivers.at(flags.controllers);
  const absl::StatusOr<bool> well =
      explore->parsed() ? Explore(flags, driver) : ReplayFile(flags, driver);
  if (well.ok()) return *well ? 0 : 1;
  const absl::Status& status = well.status();
  std::cerr << "error: " << status.message() << "\n";
  return absl::IsInvalidArgument(status) || absl::IsNotFound(status) ||
                 absl::IsAlreadyExists(status)
             ? 1
             : 3;
}

}  // namespace reckon::sim
