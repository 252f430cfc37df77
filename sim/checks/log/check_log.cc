#include "sim/checks/log/check_log.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/history/history.h"
#include "engine/secrets/mask.h"
#include "inspect/actor_roles.h"
#include "model/base/check.h"
#include "model/event_key.h"
#include "model/json.h"
#include "sim/checks/log/fights.h"
#include "sim/checks/log/leaks.h"
#include "sim/checks/log/loops.h"
#include "sim/checks/log/requests.h"
#include "sim/checks/log/stuck_deletions.h"
#include "sim/run/trace_builder.h"

namespace reckon::sim {
namespace {

struct Outline {
  LogFacts facts;
  std::optional<std::string> scenario;  // Of a simulated run.
  bool has_origins = false;
  uint64_t unknown_writes = 0;
  uint64_t gaps = 0;
};

absl::StatusOr<Outline> OutlineOf(const EventLog& log,
                                  const LogCheckOptions& options) {
  Outline outline = {.facts = {.catalog = options.catalog}};
  LogFacts& facts = outline.facts;
  absl::Time start;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
    facts.end = std::max(facts.end, absl::FromUnixMicros(event.time_micros()));
    if (event.sequence() == 1) start = facts.end;
    if (event.has_setup()) facts.collects = event.setup().collect();
    if (event.has_run_start()) outline.scenario = event.run_start().scenario();
    outline.has_origins |= event.has_origin();
    facts.is_imported |= event.has_import_start();
    const bool is_unnamed = event.gap().kind() == proto::Gap::UNNAMED;
    outline.unknown_writes +=
        event.write().observed().body_unknown() || is_unnamed;
    outline.gaps += event.has_gap() && !is_unnamed;
    return true;
  }));
  facts.patience = options.patience.value_or(
      std::clamp((facts.end - start) / 10, absl::Seconds(1), absl::Minutes(5)));
  return outline;
}

absl::Status Run(const EventLog& log,
                 const std::vector<std::unique_ptr<LogCheck>>& checks) {
  Moment moment;
  ActorRoles roles;
  RECKON_RETURN_IF_ERROR(
      Replay(log, moment, [&](const proto::Event& event, const Change* change) {
        const LoggedEvent logged = {event, ToObjectKey(event.key()),
                                    roles.Of(event), change, moment.state};
        for (const auto& check : checks) check->Add(logged);
        return true;
      }));
  for (const auto& check : checks) check->Finish(moment.state);
  return absl::OkStatus();
}

// A simulated run has reconciles and points of rest, which the search's own
// checks use.
absl::Status CheckSimulated(const EventLog& log,
                            const std::string& scenario_json,
                            const EventLog* fault_free_log,
                            CheckResults& results) {
  RECKON_ASSIGN_OR_RETURN(
      const Scenario scenario,
      ParseScenario(ToJson(
          ParseJson(scenario_json).value_or(nullptr).Without(kStandInsKey))));
  RECKON_ASSIGN_OR_RETURN(const std::unique_ptr<Baseline> baseline,
                          Baseline::Create(scenario));
  RECKON_ASSIGN_OR_RETURN(const Trace trace,
                          TraceFromLog(log, baseline->ignored()));
  RECKON_ASSIGN_OR_RETURN(
      const Trace fault_free,
      TraceFromLog(fault_free_log != nullptr ? *fault_free_log : log,
                   baseline->ignored()));
  baseline->SetFaultFree(fault_free, absl::ZeroDuration());
  RECKON_ASSIGN_OR_RETURN(const Assertions assertions,
                          Assertions::Compile(scenario));
  RECKON_ASSIGN_OR_RETURN(Moment end, MomentAtEvent(log, log.head()));
  const auto engine = Engine::View(log, std::move(end), RealEnvironment());
  const RunView run(scenario, trace, baseline->noise(), baseline->ignored());
  const Evidence evidence = {run, *baseline, assertions, *engine};
  for (const auto check : {CheckForbidden, CheckLints, CheckSettle, CheckStuck,
                           CheckLeak, CheckGaveUp, CheckStatusLints})
    check(evidence, results);
  // An older log does not say which process a crash cut a reconcile short in.
  if (trace.panic || !trace.running.contains(0)) CheckPanic(evidence, results);
  ApplyWhatIsOwed(evidence, results.findings);
  return absl::OkStatus();
}

void NoteSkips(const Outline& outline, CheckResults& results) {
  if (outline.scenario) return;
  results.skipped.insert(
      {Check::kLint, "",
       "unsynced-read, deposed-write and rebuilt-in-deletion need reconciles, "
       "which only a simulation logs"});
  if (outline.facts.is_imported)
    results.skipped.insert(
        {Check::kLint, "",
         "unknown-field needs the dropped fields, which an audit log lacks"});
  for (const Check check :
       {Check::kLint, Check::kSettle, Check::kStuck, Check::kLeak}) {
    if (outline.unknown_writes > 0)
      results.skipped.insert(
          {check, "",
           absl::StrCat("writes whose result was not recorded: ",
                        outline.unknown_writes)});
    if (outline.gaps > 0)
      results.skipped.insert(
          {check, "", absl::StrCat("gaps in the audit log: ", outline.gaps)});
  }
}

void Tidy(Findings& findings) {
  absl::c_stable_sort(findings, [](const Finding& a, const Finding& b) {
    return std::tie(a.level, a.sequence) < std::tie(b.level, b.sequence);
  });
  std::set<std::tuple<std::string, ObjectKey, std::string, std::string>> seen;
  std::erase_if(findings, [&](const Finding& each) {
    const bool is_fight = absl::EndsWith(each.name, "/fight");
    return !seen.emplace(each.name, each.key, each.field,
                         is_fight ? "" : each.actor)
                .second;
  });
}

}  // namespace

absl::StatusOr<CheckResults> CheckLog(const EventLog& log,
                                      const LogCheckOptions& options) {
  RECKON_ASSIGN_OR_RETURN(const Outline outline, OutlineOf(log, options));
  CheckResults results;
  std::vector<std::unique_ptr<LogCheck>> checks;
  checks.push_back(NewFightCheck(outline.facts, results));
  // An older simulated log does not mark where the run would not settle.
  if (!outline.scenario || !outline.has_origins)
    checks.push_back(NewLoopCheck(outline.facts, results));
  if (outline.scenario) {
    RECKON_RETURN_IF_ERROR(
        CheckSimulated(log, *outline.scenario, options.fault_free, results));
  } else {
    for (const auto make : {NewStuckCheck, NewLeakCheck, NewRequestCheck})
      checks.push_back(make(outline.facts, results));
  }
  RECKON_RETURN_IF_ERROR(Run(log, checks));
  NoteSkips(outline, results);
  Tidy(results.findings);
  return results;
}

}  // namespace reckon::sim
