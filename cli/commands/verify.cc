#include "cli/commands/verify.h"

#include "cli/logs/cluster.h"
#include "cli/output/terminal.h"
#include "inspect/verify.h"
#include "log/log_prefix.h"
#include "model/base/check.h"
#include "model/json.h"

namespace reckon {
namespace {

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const std::string at = arguments.Get("--at");
  RECKON_ASSIGN_OR_RETURN(
      const auto log, OpenLogToRead(arguments.Get("LOG"), Secrets::kShown, at));
  uint64_t last = log->head();
  if (!at.empty()) {
    RECKON_ASSIGN_OR_RETURN(const Moment moment, MomentAt(*log, at));
    last = moment.sequence;
  }
  RECKON_ASSIGN_OR_RETURN(const Verified verified,
                          VerifyLog(LogPrefix(*log, last)));
  const std::vector<Member> facts = {
      {"events", verified.head.sequence},
      {"resourceVersion", verified.head.resource_version},
      {"objects", verified.objects},
      {"snapshots", verified.snapshots},
      {"state", "sha256:" + verified.state_digest},
      {"history", "sha256:" + verified.history_digest}};
  if (arguments.Has("--output")) {
    Print(ToIndentedJson(Value::Object(facts)));
    return Exit::kSuccess;
  }
  std::vector<std::vector<std::string>> rows;
  for (const auto& [name, value] : facts) {
    rows.push_back({name.copy_string(),
                    value.is_string() ? value.copy_string() : ToJson(value)});
  }
  PrintColumns(rows);
  return Exit::kSuccess;
}

}  // namespace

Command VerifyCommand() {
  return {
      .name = "verify",
      .summary =
          "Check a log's integrity: rebuild its state, compare its snapshots "
          "and print digests",
      .parameters = {LogParameter(),
                     AtParameter(),
                     {.names = "-o,--output",
                      .help = "One JSON document",
                      .choices = {"json"}}},
      .examples = {"reckon verify cluster.log"},
      .run = Run,
  };
}

}  // namespace reckon
