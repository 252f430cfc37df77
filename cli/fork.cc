#include "cli/fork.h"

#include "absl/strings/str_cat.h"
#include "cli/cluster.h"
#include "cli/terminal.h"
#include "engine/timeline/describe.h"
#include "engine/timeline/reconcile_events.h"
#include "log/files/stop_signals.h"
#include "log/log_prefix.h"
#include "log/new_log.h"
#include "log/open_log.h"
#include "model/check.h"
#include "model/json.h"

namespace reckon {
namespace {

// No cluster ever stood halfway through a request, or through its own making.
absl::Status MoveToBoundary(const EventLog& log, Position& position) {
  return log.Scan(position.sequence + 1, [&](const proto::Event& event) {
    if (!ContinuesRequest(event) && !IsBootstrap(event)) return false;
    position.sequence = event.sequence();
    position.resource_version += event.has_write();
    return true;
  });
}

// Removes its part of the copy before a signal takes effect.
absl::Status WriteLog(const EventLog& log, const EventLog* fault_free,
                      const std::string& path) {
  StopSignals signals;
  absl::Status written = WriteNewLog(
      log, fault_free, path, [] { return StopSignals::Received() != 0; });
  signals.Redeliver();
  return written;
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const std::string from = arguments.Get("LOG");
  const std::string to = arguments.Get("NEW");
  RECKON_ASSIGN_OR_RETURN(const auto log, OpenLogToRead(from));
  RECKON_ASSIGN_OR_RETURN(const Moment asked,
                          MomentAt(*log, arguments.Get("--at")));
  Position end = asked.position();
  RECKON_RETURN_IF_ERROR(MoveToBoundary(*log, end));
  // It belongs with the findings, which are a run's last events.
  std::unique_ptr<EventLog> fault_free;
  if (end.sequence == log->head()) {
    RECKON_ASSIGN_OR_RETURN(fault_free, OpenFaultFree(from));
  }
  RECKON_RETURN_IF_ERROR(
      WriteLog(LogPrefix(*log, end.sequence), fault_free.get(), to));
  if (end != asked.position()) {
    PrintNote(absl::StrCat("@", asked.sequence,
                           " is partway through a request, so the fork has "
                           "the rest of that too"));
  }
  if (arguments.Has("--output")) {
    Print(ToIndentedJson(
        Value::Object({{"log", to},
                       {"events", end.sequence},
                       {"resourceVersion", end.resource_version}})));
  } else {
    PrintLine(absl::StrCat(to, " ends at @", end.sequence, ", rv ",
                           end.resource_version));
  }
  return Exit::kSuccess;
}

}  // namespace

Command ForkCommand() {
  return {
      .name = "fork",
      .summary = "Copy a log up to a moment, to carry on from there",
      .parameters = {LogParameter(),
                     {.names = "NEW",
                      .help = "The log to make",
                      .required = true},
                     AtParameter(),
                     {.names = "-o,--output",
                      .help = "One JSON document",
                      .choices = {"json"}}},
      .examples = {"# Try a fixed controller on the cluster as it was.",
                   "reckon fork cluster.log --at 250 retry.log",
                   "reckon serve retry.log --kubeconfig kubeconfig",
                   "# Turn an exported file back into a log.",
                   "reckon fork failure.reckon failure.log"},
      .run = Run,
  };
}

}  // namespace reckon
