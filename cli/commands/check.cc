#include "cli/commands/check.h"

#include <map>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/arguments/secrets_flag.h"
#include "cli/arguments/selection.h"
#include "cli/logs/cluster.h"
#include "cli/logs/inspection.h"
#include "cli/output/terminal.h"
#include "log/log_prefix.h"
#include "log/open_log.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/json.h"
#include "sim/checks/log/check_log.h"

namespace reckon {
namespace {

using sim::Finding;
using sim::Level;

// By the events at which they begin.
using Tests = std::map<uint64_t, std::string>;

std::string TestOf(const Tests& tests, const Finding& finding) {
  const auto next = tests.upper_bound(finding.sequence);
  return next == tests.begin() ? "" : std::prev(next)->second;
}

int64_t CountOf(const sim::Findings& findings, Level level) {
  return absl::c_count_if(
      findings, [&](const Finding& each) { return each.level == level; });
}

void ShowJson(const sim::CheckResults& results, const Tests& tests,
              bool passed) {
  std::vector<Value> findings;
  for (const Finding& each : results.findings) {
    Value json = Value::Object({{"name", each.name},
                                {"level", sim::kLevelNames[each.level]},
                                {"message", each.message},
                                {"event", each.sequence}});
    if (!each.key.resource.empty())
      json = json.With("key", KeyAsJson(each.key));
    for (const auto& [name, text] : {std::pair("field", each.field),
                                     {"actor", each.actor},
                                     {"test", TestOf(tests, each)}}) {
      if (!text.empty()) json = json.With(name, text);
    }
    findings.push_back(std::move(json));
  }
  std::vector<Value> skipped;
  for (const sim::Skip& each : results.skipped)
    skipped.push_back(Value::Object({{"check", sim::kCheckNames[each.check]},
                                     {"object", each.object},
                                     {"reason", each.reason}}));
  Print(ToIndentedJson(
      Value::Object({{"passed", passed},
                     {"findings", Value::Array(std::move(findings))},
                     {"skipped", Value::Array(std::move(skipped))}})));
}

void ShowText(const sim::CheckResults& results, const Tests& tests,
              uint64_t events) {
  for (const Finding& each : results.findings) {
    const std::string test = TestOf(tests, each);
    PrintPainted(
        {each.level == Level::kFailure   ? Painted{"FOUND ", Colour::kRed}
         : each.level == Level::kWarning ? Painted{"WARNING ", Colour::kYellow}
                                         : Painted{"note: "},
         {each.name, Colour::kBold},
         {": " + each.message},
         {absl::StrCat(" (@", each.sequence, test.empty() ? "" : ", in ", test,
                       ")"),
          Colour::kCyan}});
  }
  if (!results.findings.empty()) PrintLine("");
  const auto counted = [&](Level level) {
    const int64_t count = CountOf(results.findings, level);
    return absl::StrCat(count, " ", sim::kLevelNames[level],
                        count == 1 ? "" : "s");
  };
  PrintLine(absl::StrCat(counted(Level::kFailure), " and ",
                         counted(Level::kWarning), " in ", events, " events"));
  std::map<std::string, std::vector<absl::string_view>> checks;  // By reason.
  for (const sim::Skip& each : results.skipped)
    checks[absl::StrCat(each.object, each.object.empty() ? "" : ": ",
                        each.reason)]
        .push_back(sim::kCheckNames[each.check]);
  for (const auto& [reason, names] : checks)
    PrintPainted(
        {{absl::StrCat("skipped by ", absl::StrJoin(names, ", "), ": ", reason),
          Colour::kDim}});
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  sim::LogCheckOptions options;
  if (arguments.Has("--patience") &&
      (!absl::ParseDuration(arguments.Get("--patience"),
                            &options.patience.emplace()) ||
       options.patience < absl::ZeroDuration()))
    return UsageError("--patience takes a duration, such as 30s or 5m");
  RECKON_ASSIGN_OR_RETURN(const Inspection inspection,
                          Inspection::Open(arguments));
  RECKON_ASSIGN_OR_RETURN(const EventRange range,
                          RangeOf(arguments, *inspection.log));
  RECKON_ASSIGN_OR_RETURN(const auto fault_free,
                          OpenFaultFree(arguments.Get("LOG")));
  options.catalog = inspection.survey.catalog();
  options.fault_free = fault_free.get();
  const LogPrefix log(*inspection.log,
                      std::min(range.last, inspection.log->head()));
  RECKON_ASSIGN_OR_RETURN(sim::CheckResults results,
                          sim::CheckLog(log, options));
  std::erase_if(results.findings, [&](const Finding& each) {
    return each.sequence < range.first;
  });
  Tests tests;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
    if (event.has_test_start())
      tests[event.sequence()] = event.test_start().name();
    return true;
  }));
  const bool passed = CountOf(results.findings, Level::kFailure) == 0 &&
                      (!arguments.Has("--strict") ||
                       CountOf(results.findings, Level::kWarning) == 0);
  if (arguments.Has("--output")) {
    ShowJson(results, tests, passed);
  } else {
    ShowText(results, tests,
             log.head() + 1 - std::max<uint64_t>(range.first, 1));
  }
  return passed ? Exit::kSuccess : Exit::kRefused;
}

}  // namespace

Command CheckCommand() {
  return {
      .name = "check",
      .summary =
          "Check a log for hot loops, fighting controllers, stuck finalizers, "
          "leaks and lints",
      .parameters =
          {LogParameter(),
           FromParameter(),
           ToParameter(),
           TestParameter(),
           {.names = "--patience",
            .help =
                "How long a controller may take to act, such as 30s (default: "
                "a tenth of the time that the log covers, from 1s to 5m)",
            .value_name = "DURATION"},
           {.names = "--strict",
            .help = "Fail on a warning too",
            .takes = Parameter::Takes::kNothing},
           ShowSecretsParameter(),
           JsonParameter()},
      .examples = {"reckon check cluster.log",
                   "reckon check suite.log --test 'cleans up' --strict"},
      .run = Run,
  };
}

}  // namespace reckon
