#include "drivers/protocol/session.h"

#include <cstdlib>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "drivers/protocol/greeting.h"
#include "drivers/protocol/remote_driver.h"
#include "drivers/protocol/second_runs.h"
#include "log/open_log.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "model/event.pb.h"
#include "model/json.h"
#include "server/temporary.h"
#include "sim/search/interruption.h"
#include "sim/search/options.h"
#include "sim/search/report.h"
#include "sim/search/report_files.h"
#include "sim/search/saved_logs.h"
#include "sim/search/shards.h"

namespace reckon {
namespace {

// Each version only adds to the one before.
constexpr int kOldestProtocol = 1;
constexpr int kProtocol = 2;

absl::Duration DurationIn(const Value& field, absl::Duration otherwise) {
  absl::Duration given;
  return absl::ParseDuration(field.as_string(), &given) ? given : otherwise;
}

absl::StatusOr<sim::SearchOptions> BudgetOf(const Value& greeting) {
  sim::SearchOptions options = {.tries = kTries};
  options.patience = DurationIn(greeting["patience"], options.patience);
  options.interruption =
      [end = absl::Now() +
             DurationIn(greeting["timeLeft"], absl::InfiniteDuration())] {
        const std::string cause = sim::Interruption();
        return cause.empty() && absl::Now() >= end ? sim::kTimeout : cause;
      };
  RECKON_RETURN_IF_ERROR(sim::ReadSearchOptions(
      &sim::SearchOption::field,
      [&](const char* name) -> std::string {
        // A driver may send a zero for what its user left unset.
        const Value& value = greeting[name];
        if (value.is_null() || value == 0) return "";
        return value.is_string() ? value.copy_string() : ToJson(value);
      },
      options));
  RECKON_ASSIGN_OR_RETURN(const std::optional<sim::Shard> shard,
                          sim::ShardOfBazelTest());
  RECKON_RETURN_IF_ERROR(sim::ReadSearchVariables(options));
  // No shard may be left with nothing to test.
  if (shard && options.shard.count == 1 && options.seeds >= shard->count)
    options.shard = *shard;
  return options;
}

absl::Status Save(sim::Report& report, std::string directory) {
  if (report.findings().empty() && !report.kept) return absl::OkStatus();
  if (directory.empty()) {
    directory = TemporaryPattern("reckon");
    if (mkdtemp(directory.data()) == nullptr) {
      return absl::UnavailableError(absl::StrCat("cannot make ", directory));
    }
  }
  return sim::SaveLogs(report, directory, report.scenario);
}

absl::StatusOr<Value> Explore(const Value& greeting,
                              const sim::SearchOptions& options,
                              const sim::Scenario& scenario,
                              const RemoteDriver& driver,
                              RemoteWorkers& workers) {
  RECKON_ASSIGN_OR_RETURN(sim::Report report,
                          sim::Search(scenario, driver, options));
  RECKON_ASSIGN_OR_RETURN(
      auto second_runs, RunFindingsAgain(report, scenario, driver, workers,
                                         greeting["likelyCauses"].as_string()));
  for (std::string& note : workers.TakeNotes()) {
    report.mask->Hide(note);
    if (!absl::c_linear_search(report.notes, note))
      report.notes.push_back(note);
  }
  absl::Status saved = Save(report, greeting["logs"].copy_string());
  const Value told = sim::ReportJson(report, [&](const sim::Failure& failure) {
    return absl::StrCat(
        second_runs[&failure].remarks,
        saved.ok() ? absl::StrCat("view:   reckon ui ",
                                  sim::ShellWord(failure.log_path), "\n")
                   : "",
        "replay: ",
        saved.ok() ? "RECKON_REPLAY=" + sim::ShellWord(failure.log_path)
                   : absl::StrCat("RECKON_SEED=", failure.seed),
        " ", greeting["rerun"].as_string(), "\n");
  });
  saved.Update(sim::SaveReportOfTest(
      told, greeting["test"].empty() ? report.scenario
                                     : greeting["test"].copy_string()));
  for (sim::Failure* failure : report.findings())
    failure->reproduced &= second_runs[failure].replayed;
  const bool interrupted = !report.interruption.empty();
  return Value::Object(
      {{"ok", report.passed()},
       {"interrupted", interrupted},
       {"text", absl::StrCat(sim::TextOfReportJson(told), saved.message())},
       {"report", sim::ReportJson(report)}});
}

// The start of the reconcile that an event belongs to.
absl::StatusOr<uint64_t> StartOfReconcile(const EventLog& log,
                                          uint64_t sequence) {
  std::map<uint64_t, uint64_t> starts;
  uint64_t start = 0;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
    if (event.has_reconcile_start()) {
      starts[event.reconcile()] = event.sequence();
    }
    if (event.sequence() == sequence) start = starts[event.reconcile()];
    return event.sequence() < sequence;
  }));
  if (start != 0) return start;
  return absl::InvalidArgumentError(absl::StrCat(
      "RECKON_BREAK_AT: the log has no reconcile that made @", sequence));
}

absl::StatusOr<Value> Replay(const Value& greeting,
                             const sim::ReplayVariables& asked, bool strict,
                             const sim::Scenario& scenario,
                             RemoteDriver& driver, RemoteWorkers& workers) {
  RECKON_ASSIGN_OR_RETURN(const std::unique_ptr<EventLog> log,
                          OpenLogReadOnly(asked.log));
  uint64_t break_at = asked.break_at;
  if (break_at != 0) {
    RECKON_ASSIGN_OR_RETURN(break_at, StartOfReconcile(*log, break_at));
  }
  const sim::ReplayOptions options = {.guided = asked.guided,
                                      .tries_past_difference = kTries,
                                      .on_event = [&](uint64_t sequence) {
                                        if (sequence == break_at)
                                          driver.Break();
                                      }};
  RECKON_ASSIGN_OR_RETURN(const sim::Replayed replayed,
                          sim::ReplayLog(*log, scenario, driver, options));
  std::vector<std::string> notes = workers.TakeNotes();
  replayed.mask->Hide(notes);
  std::vector<Value> findings;
  for (const sim::Finding& finding : replayed.findings) {
    findings.push_back(sim::FindingJson(finding));
  }
  const bool reproduced = replayed.divergence.empty() || replayed.harmless;
  const bool passed =
      reproduced && !replayed.fails() && (findings.empty() || !strict);
  std::string text = absl::StrCat(
      sim::ReplayText(replayed, options),
      AfterDifference(replayed, greeting["likelyCauses"].as_string()));
  if (!reproduced) text += "If the code has changed, set RECKON_GUIDED=1.\n";
  for (const std::string& note : notes) {
    absl::StrAppend(&text, "note: ", Printable(note), "\n");
  }
  return Value::Object(
      {{"ok", passed},
       {"text", text},
       {"report",
        Value::Object({{"findings", Value::Array(findings)},
                       {"passed", passed},
                       {"unfired", sim::ChoicesToValue(replayed.unfired)},
                       {"schedules", 1 + replayed.nearby.value_or(0)},
                       {"divergence", replayed.divergence},
                       {"harmless", replayed.harmless},
                       {"notes", Value::Strings(notes)},
                       {"events", replayed.log.head()}})}});
}

absl::Status CheckProtocol(const Value& protocol, absl::string_view commit) {
  const int64_t version = protocol.as_int();
  if (version >= kOldestProtocol && version <= kProtocol)
    return absl::OkStatus();
  const bool newer = version > kProtocol;
  return absl::InvalidArgumentError(absl::StrCat(
      "the client is too ", newer ? "new" : "old", " for this reckon (commit ",
      commit, "): it speaks driver protocol ", ToJson(protocol),
      ", and reckon speaks ", kOldestProtocol, " to ", kProtocol, ". Upgrade ",
      newer ? "the reckon binary" : "the client",
      ", or install both from one commit"));
}

absl::StatusOr<Value> Converse(Channel& channel, absl::string_view commit) {
  RECKON_ASSIGN_OR_RETURN(const Value greeting, channel.Receive());
  RECKON_RETURN_IF_ERROR(CheckProtocol(greeting["protocol"], commit));
  RECKON_ASSIGN_OR_RETURN(sim::SearchOptions options, BudgetOf(greeting));
  if (greeting["rawBodies"].as_bool()) channel.SendRawBodies();
  RECKON_ASSIGN_OR_RETURN(const Setup setup, ReadGreeting(greeting, channel));
  const sim::Scenario& scenario = setup.scenario;
  std::set<sim::ChoiceKind> handled;
  for (const Value& name : greeting["handles"].items()) {
    if (const auto kind = sim::ParseChoiceKind(name.as_string()))
      handled.insert(*kind);
  }
  const int socket = static_cast<int>(greeting["workerSocket"].as_int(-1));
  RemoteWorkers workers(channel, {socket, options.patience, [&] {
                                    return !options.interruption().empty();
                                  }});
  RemoteDriver driver(workers, setup.programs,
                      greeting["hiddenTimers"].as_bool(), std::move(handled));
  RECKON_ASSIGN_OR_RETURN(
      const sim::ReplayVariables replay,
      sim::ReadReplayVariables(
          {greeting["replay"].copy_string(), greeting["guided"].as_bool()}));
  if (!replay.log.empty())
    return Replay(greeting, replay, options.strict, scenario, driver, workers);
  RECKON_ASSIGN_OR_RETURN(const bool in_process,
                          sim::ReadSwitch("RECKON_IN_PROCESS"));
  if (socket >= 0 && !in_process) options.driver_workers = &workers;
  if (greeting["progress"].as_bool()) {
    options.on_progress =
        sim::ProgressInLines(options, [&](const std::string& line) {
          channel.Send(Value::Object({{"do", "progress"}, {"text", line}}));
          channel.Receive()
              .IgnoreError();  // A driver that has gone gets no report either.
        });
  }
  return Explore(greeting, options, scenario, driver, workers);
}

}  // namespace

bool ServeDriver(std::istream& in, std::ostream& out,
                 absl::string_view commit) {
  Channel channel(in, out);
  const absl::StatusOr<Value> result = Converse(channel, commit);
  const absl::string_view error = result.status().message();
  const Value report = result.value_or(
      Value::Object({{"ok", false}, {"text", error}, {"error", error}}));
  channel.Send(report.With("do", "report"));
  return report["ok"].as_bool();
}

}  // namespace reckon
