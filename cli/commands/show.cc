#include "cli/commands/show.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/arguments/secrets_flag.h"
#include "cli/logs/cluster.h"
#include "cli/output/show_text.h"
#include "cli/output/terminal.h"
#include "inspect/reconcile.h"
#include "inspect/reconcile_view.h"
#include "model/base/check.h"
#include "model/json.h"

namespace reckon {
namespace {

absl::Status CheckUsage(const Arguments& arguments) {
  if (arguments.Has("RECONCILE") != arguments.Has("--at")) {
    return absl::OkStatus();
  }
  return UsageError(
      "name one reconcile: by its number, such as 3 (a shell takes #3 for a "
      "comment), by an event, such as @30, or with --at RV");
}

absl::StatusOr<Reconcile> Find(const EventLog& log,
                               const Arguments& arguments) {
  if (arguments.Has("--at")) {
    RECKON_ASSIGN_OR_RETURN(const Moment moment,
                            MomentAt(log, arguments.Get("--at")));
    return ReconcileAtEvent(log, moment.sequence);
  }
  const std::string typed = arguments.Get("RECONCILE");
  absl::string_view digits = typed;
  const bool is_event = absl::ConsumePrefix(&digits, "@");
  uint64_t number = 0;
  if (!absl::SimpleAtoi(absl::StripPrefix(digits, "#"), &number)) {
    return UsageError(absl::StrCat("\"", typed,
                                   "\" is neither a reconcile's number, such "
                                   "as 3, nor an event, such as @30"));
  }
  return is_event ? ReconcileAtEvent(log, number)
                  : ReconcileNumbered(log, number);
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  RECKON_RETURN_IF_ERROR(CheckUsage(arguments));
  RECKON_ASSIGN_OR_RETURN(
      auto log, OpenLogToRead(arguments.Get("LOG"), SecretsOf(arguments),
                              arguments.Get("--at")));
  RECKON_ASSIGN_OR_RETURN(const Cluster cluster, Cluster::Of(std::move(log)));
  RECKON_ASSIGN_OR_RETURN(const Reconcile reconcile,
                          Find(*cluster.log, arguments));
  const Value json = ReconcileAsJson(reconcile, *cluster.engine->catalog());
  if (arguments.Has("--output")) {
    Print(ToIndentedJson(json));
  } else {
    PrintReconcile(json, arguments.Has("--bodies"));
  }
  return Exit::kSuccess;
}

}  // namespace

Command ShowCommand() {
  return {
      .name = "show",
      .summary =
          "Print one reconcile: its trigger, what it read, what its cache "
          "missed and what it wrote",
      .parameters = {LogParameter(),
                     {.names = "RECONCILE",
                      .help = "Its number, or @N for the one that the Nth "
                              "event belongs to or points at"},
                     {.names = "--at",
                      .help =
                          "Show the reconcile that wrote this resourceVersion",
                      .value_name = "RV"},
                     {.names = "--bodies",
                      .help = "Also print each patch, and each object that the "
                              "server refused",
                      .takes = Parameter::Takes::kNothing},
                     ShowSecretsParameter(),
                     {.names = "-o,--output",
                      .help = "One JSON document",
                      .choices = {"json"}}},
      .examples =
          {"reckon show race.log 3",
           "# In a log from serve or envtest: the requests around one.",
           "reckon show cluster.log @250 --bodies",
           "reckon show race.log --at 41 -o json | jq '.entries[].view'"},
      .run = Run,
  };
}

}  // namespace reckon
