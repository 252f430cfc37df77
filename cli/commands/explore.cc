#include "cli/commands/explore.h"

#include <cstdio>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/arguments/command_line.h"
#include "cli/output/terminal.h"
#include "drivers/command/child.h"
#include "drivers/command/command_driver.h"
#include "log/new_log.h"
#include "log/open_log.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "sim/search/flags.h"
#include "sim/search/retry.h"
#include "sim/search/saved_logs.h"

namespace reckon {
namespace {

// A run takes seconds, and may go otherwise each time.
constexpr uint64_t kSeeds = 50;
constexpr int kShrinkRuns = 20;
constexpr int kTriesToReproduce = 3;
constexpr char kReplayTries[] = "5";

struct TimingFlag {
  const char* name;
  absl::Duration CommandTiming::* field;
  const char* help;
};
constexpr TimingFlag kTimingFlags[] = {
    {"--quiet", &CommandTiming::quiet,
     "The controller counts as settled once nothing has changed for this long"},
    {"--backoff", &CommandTiming::backoff,
     "How long the controller may wait before it retries a failed request"},
    {"--confirm", &CommandTiming::confirm,
     "Replaces --quiet in the run that confirms a finding (default: 5 times "
     "--quiet, at least 6s)"},
    {"--idle", &CommandTiming::idle,
     "How long the controller must be idle before it gets the next watch event "
     "or response"},
    {"--patience", &CommandTiming::patience,
     "How long the controller may take to connect, or to become idle"},
};

// Adds the parameters that both commands end with.
std::vector<Parameter> WithCommand(std::vector<Parameter> parameters) {
  for (const TimingFlag& flag : kTimingFlags) {
    const absl::Duration usual = CommandTiming().*flag.field;
    parameters.push_back({flag.name,
                          usual == absl::ZeroDuration()
                              ? flag.help
                              : absl::StrCat(flag.help, " (default: ",
                                             absl::FormatDuration(usual), ")"),
                          "TIME"});
  }
  parameters.push_back(
      {.names = kTrailingCommand,
       .help = absl::StrCat("After --, the command that runs the controller. "
                            "KUBECONFIG is set, and ",
                            kKubeconfigWord, " stands for its value"),
       .takes = Parameter::Takes::kMany});
  return parameters;
}

absl::StatusOr<CommandTiming> TimingOf(const Arguments& arguments) {
  CommandTiming timing;
  for (const TimingFlag& flag : kTimingFlags) {
    absl::Duration& time = timing.*flag.field;
    if (arguments.Has(flag.name) &&
        (!absl::ParseDuration(arguments.Get(flag.name), &time) ||
         time < absl::Milliseconds(1) || time > absl::Hours(1))) {
      return UsageError(absl::StrCat(
          flag.name, " takes a duration from 1ms to 1h, such as 2s"));
    }
  }
  return timing;
}

// What a command line needs to run the controller in the same way.
std::string TailOf(const Arguments& arguments) {
  std::string tail;
  for (const TimingFlag& flag : kTimingFlags) {
    if (!arguments.Has(flag.name)) continue;
    absl::StrAppend(&tail, " ", flag.name, " ", arguments.Get(flag.name));
  }
  tail += " --";
  for (const std::string& word : arguments.All(kTrailingCommand)) {
    absl::StrAppend(&tail, " ", sim::ShellWord(word));
  }
  return tail;
}

void WarnOfWaits(const sim::Scenario& scenario) {
  absl::Duration waits;
  for (const sim::Step& step : scenario.steps) waits += step.duration;
  if (waits > absl::Seconds(10)) {
    PrintWarning(absl::StrCat("the scenario waits for ",
                              absl::FormatDuration(waits),
                              ", which takes real time in every run"));
  }
}

absl::StatusOr<Exit> Explore(const Arguments& arguments) {
  RECKON_ASSIGN_OR_RETURN(const CommandTiming timing, TimingOf(arguments));
  const absl::StatusOr<sim::SearchJob> job = sim::ReadSearchFlags(
      [&](const char* name) { return arguments.Get(name); },
      {.seeds = kSeeds,
       // The driver gives up first, and can say more.
       .patience = 3 * timing.patience + timing.backoff + timing.quiet +
                   timing.idle + absl::Minutes(1),
       .shrink_runs = kShrinkRuns,
       .tries = kTriesToReproduce});
  if (!job.ok()) return UsageError(job.status().message());
  const std::string path = arguments.Get("SCENARIO");
  RECKON_ASSIGN_OR_RETURN(
      const sim::Scenario scenario,
      sim::LoadScenario(path, RunKustomize, job->options.cluster));
  WarnOfWaits(scenario);
  const CommandDriver driver(arguments.All(kTrailingCommand), timing);
  const SupervisorReaper supervisors;
  RECKON_ASSIGN_OR_RETURN(const int status,
                          sim::RunSearchJob(*job, scenario, path, driver,
                                            "reckon", TailOf(arguments)));
  return static_cast<Exit>(status);
}

absl::StatusOr<sim::Recording> RecordingAt(const std::string& path) {
  RECKON_ASSIGN_OR_RETURN(const std::unique_ptr<EventLog> log,
                          OpenLogReadOnly(path));
  return sim::ReadRecording(*log);
}

absl::StatusOr<Exit> Replay(const Arguments& arguments) {
  RECKON_ASSIGN_OR_RETURN(const CommandTiming timing, TimingOf(arguments));
  int tries = 0;
  if (!absl::SimpleAtoi(arguments.Get("--tries", kReplayTries), &tries) ||
      tries < 1) {
    return UsageError("--tries takes a whole number above 0");
  }
  if (arguments.Has("--log")) {
    RECKON_RETURN_IF_ERROR(CheckNewLog(arguments.Get("--log")));
  }
  RECKON_ASSIGN_OR_RETURN(const sim::Recording recording,
                          RecordingAt(arguments.Get("LOG")));
  const CommandDriver driver(arguments.All(kTrailingCommand), timing);
  RECKON_ASSIGN_OR_RETURN(
      const sim::Retried retried,
      sim::Retry(recording, driver, tries, [](const std::string& line) {
        PrintLine(line);
        std::fflush(stdout);
      }));
  if (retried.failed > 0) Print(absl::StrCat("\n", retried.story, "\n"));
  PrintLine(recording.findings.empty()
                ? absl::StrCat("the log has no finding; ", retried.failed,
                               " of ", tries, " tries had one")
                : absl::StrCat(retried.reproduced, " of ", tries,
                               " tries reproduced ", retried.finding));
  if (arguments.Has("--log")) {
    RECKON_RETURN_IF_ERROR(
        WriteNewLog(retried.log, nullptr, arguments.Get("--log")));
  }
  return retried.failed == 0 && retried.nearby != 0 ? Exit::kSuccess
                                                    : Exit::kRefused;
}

// Any lines of an error after its first are the controller's last output.
absl::StatusOr<Exit> WithLastOutput(const absl::StatusOr<Exit>& result) {
  const std::vector<absl::string_view> lines =
      absl::StrSplit(result.status().message(), '\n');
  if (lines.size() <= 1) return result;
  PrintError(lines.front());
  for (const absl::string_view line : absl::MakeSpan(lines).subspan(1)) {
    std::fprintf(stderr, "  | %s\n", Printable(line).c_str());
  }
  return ExitFor(result.status());
}

}  // namespace

Command ExploreCommand() {
  std::vector<Parameter> parameters = {
      {.names = "SCENARIO",
       .help =
           "A YAML file with the objects to start from, and the user's steps",
       .required = true}};
  for (const sim::SearchFlag& flag : sim::SearchFlags()) {
    const bool takes_value = flag.value_name != nullptr;
    parameters.push_back(
        {flag.name, flag.help, takes_value ? flag.value_name : "",
         takes_value ? Parameter::Takes::kOne : Parameter::Takes::kNothing});
  }
  return {
      .name = "explore",
      .summary =
          "Search for faults and event orders that break a controller in any "
          "language",
      .parameters = WithCommand(std::move(parameters)),
      .examples = {"reckon explore scenario.yaml --log race.log -- ./operator",
                   "reckon explore scenario.yaml --time 5m -- ./operator "
                   "--kubeconfig={kubeconfig}"},
      .run = [](const Arguments& typed) {
        return WithLastOutput(Explore(typed));
      }};
}

Command ReplayCommand() {
  return {
      .name = "replay",
      .summary = "Run a controller again with the faults that a log recorded",
      .parameters = WithCommand(
          {{.names = "LOG",
            .help = "A log that explore saved, or a fork or an export of one",
            .required = true},
           {"--tries",
            absl::StrCat("How many times to run it (default: ", kReplayTries,
                         ")"),
            "N"},
           {"--log", "Save the log of the run that is printed, at this path",
            "NEW"}}),
      .examples = {"reckon replay race.log --tries 10 -- ./operator"},
      .run = [](const Arguments& typed) {
        return WithLastOutput(Replay(typed));
      }};
}

}  // namespace reckon
