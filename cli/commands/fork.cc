#include "cli/commands/fork.h"

#include "absl/strings/str_cat.h"
#include "cli/logs/cluster.h"
#include "cli/logs/damaged_log.h"
#include "cli/output/terminal.h"
#include "inspect/describe.h"
#include "inspect/reconcile_events.h"
#include "log/files/stop_signals.h"
#include "log/log_prefix.h"
#include "log/new_log.h"
#include "model/base/check.h"
#include "model/event_version.h"
#include "model/json.h"

namespace reckon {
namespace {

// No cluster ever stood halfway through a request, or through its own making.
absl::Status MoveToBoundary(const EventLog& log, Position& position) {
  return log.Scan(position.sequence + 1, [&](const proto::Event& event) {
    if (!ContinuesRequest(event) && !IsBootstrap(event)) return false;
    position.sequence = event.sequence();
    position.resource_version = VersionAfter(event, position.resource_version);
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

// Gives where the fork ends.
absl::StatusOr<Position> Fork(const Arguments& arguments, const EventLog& log,
                              const Moment& asked, bool log_is_whole) {
  Position end = asked.position();
  RECKON_RETURN_IF_ERROR(MoveToBoundary(log, end));
  // It belongs with the findings, which are a run's last events.
  std::unique_ptr<EventLog> fault_free;
  if (log_is_whole && end.sequence == log.head()) {
    RECKON_ASSIGN_OR_RETURN(fault_free,
                            OpenFaultFreeIfWhole(arguments.Get("LOG")));
  }
  RECKON_RETURN_IF_ERROR(WriteLog(LogPrefix(log, end.sequence),
                                  fault_free.get(), arguments.Get("NEW")));
  if (end != asked.position()) {
    PrintNote(absl::StrCat("@", asked.sequence,
                           " is partway through a request, so the fork has "
                           "the rest of that too"));
  }
  return end;
}

absl::StatusOr<Position> ForkWholeLog(const Arguments& arguments) {
  RECKON_ASSIGN_OR_RETURN(const auto log,
                          OpenLogToRead(arguments.Get("LOG"), Secrets::kShown));
  RECKON_ASSIGN_OR_RETURN(const Moment asked,
                          MomentAt(*log, arguments.Get("--at")));
  return Fork(arguments, *log, asked, /*log_is_whole=*/true);
}

// `damage` is null for a log that has none.
void PrintResult(const Arguments& arguments, Position end,
                 const Value& damage) {
  const std::string to = arguments.Get("NEW");
  if (!arguments.Has("--output")) {
    PrintLine(absl::StrCat(to, " ends at @", end.sequence, ", rv ",
                           end.resource_version));
    return;
  }
  const Value result =
      Value::Object({{"log", to},
                     {"events", end.sequence},
                     {"resourceVersion", end.resource_version}});
  Print(ToIndentedJson(damage.is_null() ? result
                                        : result.With("damage", damage)));
}

absl::StatusOr<Exit> Recover(const Arguments& arguments,
                             const absl::Status& damage) {
  RECKON_ASSIGN_OR_RETURN(const SalvagedLog good,
                          OpenGoodPart(arguments.Get("LOG"), damage));
  RECKON_ASSIGN_OR_RETURN(
      const Moment asked,
      MomentBeforeDamage(good, damage, arguments.Get("--at")));
  const uint64_t lost = good.known_events - good.end.sequence;
  PrintWarning(damage.message());
  RECKON_ASSIGN_OR_RETURN(const Position end,
                          Fork(arguments, *good.log, asked, lost == 0));
  PrintWarning(DescribeLoss(good));
  RECKON_RETURN_IF_ERROR(
      good.log->Scan(good.end.sequence, [&](const proto::Event& last) {
        if (lost > 0 && IsBootstrap(last)) {
          PrintWarning(
              "the damage precedes the first request, so the fork may lack "
              "objects that every new cluster has");
        }
        return false;
      }));
  PrintResult(arguments, end,
              Value::Object({{"cause", damage.message()},
                             {"goodEvents", good.end.sequence},
                             {"lostEvents", lost},
                             {"moreMayBeLost", !good.count_is_exact}}));
  return Exit::kSuccess;
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  RECKON_RETURN_IF_ERROR(CheckNewLog(arguments.Get("NEW")));
  const absl::StatusOr<Position> end = ForkWholeLog(arguments);
  if (absl::IsDataLoss(end.status())) return Recover(arguments, end.status());
  RECKON_RETURN_IF_ERROR(end.status());
  PrintResult(arguments, *end, Value());
  return Exit::kSuccess;
}

}  // namespace

Command ForkCommand() {
  return {
      .name = "fork",
      .summary = "Copy a log up to a resourceVersion, or recover a damaged one",
      .parameters = {LogParameter(),
                     {.names = "NEW",
                      .help = "The log to make",
                      .required = true},
                     AtParameter(),
                     {.names = "-o,--output",
                      .help = "One JSON document",
                      .choices = {"json"}}},
      .examples =
          {"# Try a fixed controller on the cluster as it was.",
           "reckon fork cluster.log --at 250 retry.log",
           "reckon serve retry.log --kubeconfig kubeconfig",
           "# Recover the events before the damage, and print what is lost.",
           "reckon fork damaged.log recovered.log",
           "# Turn an exported file back into a log.",
           "reckon fork failure.reckon failure.log"},
      .run = Run,
  };
}

}  // namespace reckon
