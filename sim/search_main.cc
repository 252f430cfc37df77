#include "sim/search_main.h"

#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "log/new_log.h"
#include "log/open_log.h"
#include "sim/search/flags.h"
#include "sim/search/saved_logs.h"

namespace reckon::sim {
namespace {

struct Flags {
  std::string program;
  std::string controllers;
  std::string path;  // Of the scenario or the log.

  ReplayOptions replay;
  std::string stop_at;
  bool trap = false;
  std::string log;
};

// These give the exit status.
absl::StatusOr<int> Explore(const Flags& flags, const SearchJob& job,
                            const Driver& driver) {
  RECKON_ASSIGN_OR_RETURN(
      const Scenario scenario,
      LoadScenario(flags.path, RunKustomize, job.options.cluster));
  return RunSearchJob(job, scenario, flags.path, driver, flags.program,
                      " --controllers " + ShellWord(flags.controllers));
}

absl::StatusOr<int> ReplayFile(const Flags& flags, const Driver& driver) {
  ReplayOptions options = flags.replay;
  if (!flags.stop_at.empty() &&
      !absl::SimpleAtoi(absl::StripPrefix(flags.stop_at, "@"),
                        &options.stop_at)) {
    return absl::InvalidArgumentError("--stop-at takes an event, such as @120");
  }
  if (!flags.log.empty()) RECKON_RETURN_IF_ERROR(CheckNewLog(flags.log));
  if (flags.trap) options.on_stop = [] { std::raise(SIGTRAP); };
  RECKON_ASSIGN_OR_RETURN(const std::unique_ptr<EventLog> log,
                          OpenLogReadOnly(flags.path));
  RECKON_ASSIGN_OR_RETURN(const Recording recording, ReadRecording(*log));
  RECKON_ASSIGN_OR_RETURN(const Replayed replayed,
                          ReplayLog(*log, recording.scenario, driver, options));
  std::cout << ReplayText(replayed, options);
  if (!flags.log.empty()) {
    RECKON_RETURN_IF_ERROR(WriteNewLog(replayed.log, nullptr, flags.log));
  }
  return replayed.divergence.empty() && !replayed.fails() ? 0 : 1;
}

CLI::App* DeclareExplore(CLI::App& app, Flags& flags) {
  CLI::App* explore = app.add_subcommand("explore", "Search for a failure");
  explore->add_option("SCENARIO", flags.path)->required();
  for (const SearchFlag& flag : SearchFlags()) {
    CLI::Option* option =
        flag.value_name == nullptr
            ? explore->add_flag(flag.name)
            : explore->add_option(flag.name)->type_name(flag.value_name);
    option->description(flag.help);
  }
  return explore;
}

CLI::App* DeclareReplay(CLI::App& app, Flags& flags) {
  CLI::App* replay =
      app.add_subcommand("replay", "Repeat the run that a log recorded");
  replay->add_option("LOG", flags.path)->required();
  replay->add_flag("--guided", flags.replay.guided,
                   "Follow only the log's choices of faults, so that it works "
                   "after the code has changed");
  replay->add_option("--stop-at", flags.stop_at,
                     "End at this event, such as @120");
  replay->add_flag("--break", flags.trap,
                   "Raise SIGTRAP at the --stop-at event, for a debugger");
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
  const absl::StatusOr<SearchJob> job = ReadSearchFlags([&](const char* name) {
    const std::vector<std::string>& values =
        explore->get_option(name)->results();
    return values.empty() ? "" : values.back();
  });
  if (explore->parsed() && !job.ok()) {
    std::cerr << "error: " << job.status().message() << "\n";
    return 2;
  }
  const Driver& driver = *drivers.at(flags.controllers);
  const absl::StatusOr<int> exit_status = explore->parsed()
                                              ? Explore(flags, *job, driver)
                                              : ReplayFile(flags, driver);
  if (exit_status.ok()) return *exit_status;
  const absl::Status& status = exit_status.status();
  std::cerr << "error: " << status.message() << "\n";
  return absl::IsInvalidArgument(status) || absl::IsNotFound(status) ||
                 absl::IsAlreadyExists(status)
             ? 1
             : 3;
}

}  // namespace reckon::sim
