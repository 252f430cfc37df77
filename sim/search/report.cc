#include "sim/search/report.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "model/base/printable.h"

namespace reckon::sim {
namespace {

std::string Count(uint64_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string Indented(absl::string_view lines) {
  std::string text;
  for (const absl::string_view line :
       absl::StrSplit(lines, '\n', absl::SkipEmpty())) {
    absl::StrAppend(&text, "  ", line, "\n");
  }
  return text;
}

std::string Headline(const Finding& finding) {
  return Printable(
             absl::StrCat("FOUND ", finding.name, ": ", finding.message)) +
         "\n";
}

std::string FailureText(const Failure& failure) {
  std::string text = Headline(failure.finding);
  if (failure.choices_before_shrinking == 0) {
    absl::StrAppend(&text, "  seed ", failure.seed,
                    ": the plain order, with no fault\n");
  } else {
    absl::StrAppend(&text, "  seed ", failure.seed, ": ",
                    Count(failure.choices.size(), "departure"),
                    " from the plain order");
    if (failure.choices.size() < failure.choices_before_shrinking) {
      absl::StrAppend(&text, ", shrunk from ",
                      failure.choices_before_shrinking);
    }
    absl::StrAppend(&text, "; ", Count(failure.schedules, "schedule"),
                    " showed it\n");
  }
  if (!failure.reproduced) {
    absl::StrAppend(
        &text,
        "  NOT REPRODUCED: the same choices gave the run below, so the "
        "controller depends on something\n  that the simulator does not "
        "hold, such as a global, an address or the wall clock\n");
  }
  return absl::StrCat(text, "\n", Indented(failure.story));
}

std::string Xml(absl::string_view text) {
  return absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

class ProgressLine {
 public:
  ~ProgressLine() { std::fputs("\r\033[K", stderr); }

  void Show(const Report& report) {
    const absl::Time now = absl::Now();
    if (now - shown_ < absl::Milliseconds(100)) return;
    shown_ = now;
    std::fputs(absl::StrCat("\r\033[K", Count(report.schedules, "schedule"),
                            ", ", Count(report.failures.size(), "finding"))
                   .c_str(),
               stderr);
  }

 private:
  absl::Time shown_ = absl::InfinitePast();
};

}  // namespace

std::string ReportText(const Report& report, const HowToReplay& how) {
  std::string text;
  for (const Failure& failure : report.failures) {
    absl::StrAppend(&text, FailureText(failure), "\n");
    if (how) absl::StrAppend(&text, Indented(how(failure)), "\n");
  }
  absl::StrAppend(&text, Printable(report.scenario), ": ",
                  report.failures.empty()
                      ? "no findings"
                      : Count(report.failures.size(), "finding"),
                  " in ", Count(report.schedules, "schedule"),
                  report.interruption.empty() ? "" : " (INTERRUPTED)", "\n");
  std::vector<std::string> fired;
  for (const auto& [kind, count] : report.fired) {
    fired.push_back(absl::StrCat(ChoiceKindName(kind), " ", count));
  }
  if (!fired.empty()) {
    absl::StrAppend(&text, "fired: ", absl::StrJoin(fired, ", "), "\n");
  }
  for (const std::string& note : report.notes) {
    absl::StrAppend(&text, "note: ", Printable(note), "\n");
  }
  return text;
}

Value ReportJson(const Report& report) {
  Value fired = Value::Object();
  for (const ChoiceKind kind : AllChoiceKinds()) {
    const auto found = report.fired.find(kind);
    fired = fired.With(ChoiceKindName(kind),
                       found == report.fired.end() ? 0 : found->second);
  }
  std::vector<Value> findings;
  for (const Failure& failure : report.failures) {
    findings.push_back(
        Value::Object({{"name", failure.finding.name},
                       {"message", failure.finding.message},
                       {"event", failure.finding.sequence},
                       {"seed", failure.seed},
                       {"schedules", failure.schedules},
                       {"choices", ChoicesToValue(failure.choices)},
                       {"reproduced", failure.reproduced},
                       {"story", failure.story},
                       {"log", failure.log_path}}));
  }
  return Value::Object({{"scenario", report.scenario},
                        {"schedules", report.schedules},
                        {"interrupted", !report.interruption.empty()},
                        {"fired", fired},
                        {"findings", Value::Array(std::move(findings))},
                        {"notes", Value::Strings(report.notes)}});
}

std::string ReportJunit(const Report& report) {
  const std::string suite = Xml(Printable(report.scenario));
  const bool unfinished =
      report.failures.empty() && !report.interruption.empty();
  std::string xml = absl::StrCat(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite "
      "name=\"",
      suite, "\" tests=\"", std::max<size_t>(report.failures.size(), 1),
      "\" failures=\"", report.failures.size(), "\" errors=\"",
      unfinished ? 1 : 0, "\">\n");
  for (const Failure& failure : report.failures) {
    absl::StrAppend(&xml, "<testcase classname=\"", suite, "\" name=\"",
                    Xml(Printable(failure.finding.name)),
                    "\"><failure message=\"",
                    Xml(Printable(failure.finding.message)), "\">",
                    Xml(FailureText(failure)), "</failure></testcase>\n");
  }
  if (report.failures.empty()) {
    absl::StrAppend(
        &xml, "<testcase classname=\"", suite, "\" name=\"search\">",
        unfinished ? "<error message=\"interrupted\"/>" : "", "<system-out>",
        Xml(ReportText(report)), "</system-out></testcase>\n");
  }
  return xml + "</testsuite>\n</testsuites>\n";
}

std::string ReplayText(const Replayed& replayed, const ReplayOptions& options) {
  std::string text;
  if (!replayed.findings.empty()) {
    text = Headline(replayed.findings.front());
  }
  absl::StrAppend(&text, Indented(replayed.story));
  for (const Choice& choice : replayed.unfired) {
    absl::StrAppend(&text, "never fired: ", Printable(choice.ToString()), "\n");
  }
  const uint64_t events = replayed.log.head();
  if (!replayed.divergence.empty()) {
    absl::StrAppend(&text, replayed.divergence, "\n");
  } else if (events == options.stop_at) {
    absl::StrAppend(&text, "stopped at @", events, ", rv ",
                    replayed.state.resource_version(), "\n");
  } else if (!options.guided && events <= replayed.logged) {
    absl::StrAppend(&text, "replayed: all ", events,
                    " events are as in the log",
                    replayed.stand_ins ? ", but for their values, since it "
                                         "holds stand-ins for Secrets\n"
                                       : "\n");
  } else {
    absl::StrAppend(
        &text, "replayed ",
        options.guided ? ""
                       : absl::StrCat("the log's ", replayed.logged,
                                      " events, and went on "),
        options.guided ? "with the log's choices: " : "with its choices: ",
        replayed.findings.empty() ? "no findings" : "it still fails", "\n");
  }
  return text;
}

std::function<void(const Report&)> TerminalProgress() {
  if (isatty(STDERR_FILENO) == 0) return nullptr;
  return [line = std::make_shared<ProgressLine>()](const Report& report) {
    line->Show(report);
  };
}

}  // namespace reckon::sim
