#include "sim/search/report.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "model/base/printable.h"

namespace reckon::sim {
namespace {

// The text has this many of each list. The JSON has all.
constexpr size_t kMostLines = 8;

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
  return Printable(absl::StrCat(
             finding.level == Level::kFailure ? "FOUND " : "WARNING ",
             finding.name, ": ", finding.message)) +
         "\n";
}

std::string Lines(absl::string_view label,
                  const std::vector<std::string>& lines) {
  std::string text;
  for (size_t index = 0; index < std::min(lines.size(), kMostLines); ++index)
    absl::StrAppend(&text, label, ": ", Printable(lines[index]), "\n");
  if (lines.size() > kMostLines)
    absl::StrAppend(&text, label, ": and ", lines.size() - kMostLines,
                    " more, which the JSON report lists\n");
  return text;
}

std::string FailureText(const Failure& failure) {
  std::string text = Headline(failure.finding);
  if (failure.story.empty() && failure.waivers.empty()) return text;
  absl::StrAppend(&text, "  seed ", failure.seed);
  if (failure.variant)
    absl::StrAppend(&text, ", variant ", kVariantNames[*failure.variant]);
  if (failure.choices_before_shrinking == 0) {
    absl::StrAppend(&text, ": with no fault\n");
  } else {
    absl::StrAppend(&text, ": ", Count(failure.choices.size(), "departure"),
                    " from the fault-free run");
    if (failure.choices.size() < failure.choices_before_shrinking)
      absl::StrAppend(&text, ", shrunk from ",
                      failure.choices_before_shrinking);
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
  absl::StrAppend(&text, "\n", Indented(failure.story), "\n");
  if (!failure.scenario.is_null() && failure.finding.level == Level::kFailure) {
    const std::string yaml = ScenarioYaml(failure.scenario);
    absl::StrAppend(&text, "  to keep it, save this beside the scenario",
                    absl::StrContains(yaml, "(hidden")
                        ? ", with your own values for those that are hidden"
                        : "",
                    ":\n");
    for (const absl::string_view line :
         absl::StrSplit(yaml, '\n', absl::SkipEmpty()))
      absl::StrAppend(&text, "    ", Printable(line), "\n");
    absl::StrAppend(&text, "\n");
  }
  std::vector<std::string> symptoms;
  for (const Finding& symptom : failure.symptoms)
    symptoms.push_back(absl::StrCat("  ", symptom.name, ": ", symptom.message));
  absl::StrAppend(&text, Lines("  also", symptoms));
  return absl::StrCat(text, "  waive:  [",
                      Printable(absl::StrJoin(WaiversOf(failure), ", ")),
                      "]\n");
}

// The first few, on one line.
std::string Some(const std::vector<std::string>& items,
                 absl::string_view separator) {
  constexpr size_t kMostItems = 12;
  const size_t shown = std::min(items.size(), kMostItems);
  return Printable(
             absl::StrJoin(items.begin(), items.begin() + shown, separator)) +
         (shown == items.size()
              ? ""
              : absl::StrCat(separator, "and ", items.size() - shown, " more"));
}

std::string VariantsText(const Coverage& coverage) {
  if (coverage.variants.empty()) return "";
  std::vector<std::string> kinds;
  uint64_t schedules = 0;
  for (const auto& [kind, count] : coverage.variants) {
    kinds.push_back(absl::StrCat(
        kVariantNames[kind], " ", count.tried, " of ", count.possible,
        count.refused == 0 ? ""
                           : absl::StrCat(" (", count.refused, " refused)")));
    schedules += count.schedules;
  }
  std::string text = absl::StrCat("variants, in ", Count(schedules, "schedule"),
                                  ": ", absl::StrJoin(kinds, ", "), "\n");
  std::map<StepOutcome, std::vector<std::string>, std::greater<>> fields;
  for (const auto& [field, outcome] : coverage.fields) {
    const bool one_kind =
        coverage.fields.front().field.kind == coverage.fields.back().field.kind;
    fields[outcome].push_back(
        one_kind ? field.path : absl::StrCat(field.kind, " ", field.path));
  }
  static constexpr auto kWords = MakeEnumTable<StepOutcome>(
      {{StepOutcome::kUntried, "not edited"},
       {StepOutcome::kRefused, "whose edits were refused"},
       {StepOutcome::kNoEffect, "edited with no effect"},
       {StepOutcome::kUnknown, "edited, with an effect that cannot be told"},
       {StepOutcome::kEffect, "edited with an effect"}});
  for (const auto& [outcome, paths] : fields)
    absl::StrAppend(&text, "  ", Count(paths.size(), "field"), " ",
                    kWords[outcome], ": ", Some(paths, ", "), "\n");
  return text;
}

std::string PermissionsText(const Coverage& coverage) {
  if (coverage.service_accounts.empty()) return "";
  std::string text = absl::StrCat(
      "ran as ServiceAccount ",
      Printable(absl::StrJoin(coverage.service_accounts, ", ")),
      coverage.unused_permissions.empty() ? "\n" : ", and never used:\n");
  for (const std::string& line : coverage.unused_permissions)
    absl::StrAppend(&text, "  ", Printable(line), "\n");
  return text;
}

std::string CoverageText(const Coverage& coverage, Release release) {
  if (coverage.steps.empty()) return "";
  const Coverage::Count total = coverage.Total();
  std::string text = absl::StrCat(
      "tried: ", total.tried, " of ", Count(total.possible, "single fault"),
      ", and ", Count(coverage.combinations, "combination"), ", on Kubernetes ",
      release.ToString(), "\n");
  for (size_t step = 0; step < coverage.steps.size(); ++step) {
    const Coverage::Count& count = coverage.steps[step];
    if (count.possible == 0) continue;
    absl::StrAppend(
        &text, "  ", count.tried, " of ", count.possible,
        step == 0 ? " at the " : absl::StrCat(" in step ", step, ", "),
        Printable(count.description), "\n");
  }
  absl::StrAppend(&text, VariantsText(coverage), PermissionsText(coverage));
  std::vector<std::string> skipped;
  for (const auto& [skip, runs] : coverage.skipped) {
    skipped.push_back(absl::StrCat(
        kCheckNames[skip.check], skip.object.empty() ? "" : " for ",
        skip.object, ", in ", Count(runs, "run"), ": ", skip.reason));
  }
  absl::StrAppend(&text, Lines("skipped", skipped));
  if (!coverage.noise.empty()) {
    absl::StrAppend(&text, "noise, which is not compared: ",
                    Printable(absl::StrJoin(coverage.noise, "; ")), "\n");
  }
  std::vector<std::string> waived;
  for (const auto& [waiver, runs] : coverage.waived)
    waived.push_back(absl::StrCat(waiver, ", in ", Count(runs, "run")));
  return text + Lines("waived", waived) +
         Lines("matched nothing", coverage.unmatched);
}

std::string Xml(absl::string_view text) {
  return absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string SummaryText(const Report& report) {
  const size_t findings = report.failures.size() + report.warnings.size();
  std::string text =
      absl::StrCat(Printable(report.scenario), ": ",
                   findings == 0 ? "no findings" : Count(findings, "finding"),
                   " in ", Count(report.schedules, "schedule"));
  if (!report.warnings.empty()) {
    absl::StrAppend(&text, ": ", Count(report.failures.size(), "failure"),
                    " and ", Count(report.warnings.size(), "warning"),
                    report.strict ? ", which fail a strict search" : "");
  }
  absl::StrAppend(&text, report.interruption.empty() ? "" : " (INTERRUPTED)",
                  "\n");
  std::vector<std::string> fired;
  for (const auto& [kind, count] : report.fired)
    fired.push_back(absl::StrCat(ChoiceKindName(kind), " ", count));
  if (!fired.empty())
    absl::StrAppend(&text, "fired: ", absl::StrJoin(fired, ", "), "\n");
  absl::StrAppend(&text, CoverageText(report.coverage, report.release));
  if (report.kept && !report.kept->log_path.empty()) {
    absl::StrAppend(&text, "log of seed ", report.kept->seed, ": ",
                    Printable(report.kept->log_path), "\n");
  }
  for (const std::string& note : report.notes)
    absl::StrAppend(&text, "note: ", Printable(note), "\n");
  return text;
}

}  // namespace

std::vector<std::string> WaiversOf(const Failure& failure) {
  std::vector<std::string> waivers;
  waivers.reserve(failure.waivers.size());
  for (const Waiver& waiver : failure.waivers)
    waivers.push_back(waiver.ToString());
  return waivers;
}

std::string ReportText(const Report& report, const HowToReplay& how) {
  std::string text;
  for (const Failure* each : report.findings()) {
    absl::StrAppend(&text, FailureText(*each),
                    how && !each->waivers.empty() ? Indented(how(*each)) : "",
                    "\n");
  }
  return text + SummaryText(report);
}

std::string ReportJunit(const Report& report) {
  const std::string suite = Xml(Printable(report.scenario));
  const size_t failures =
      report.failures.size() + (report.strict ? report.warnings.size() : 0);
  const bool unfinished = failures == 0 && !report.interruption.empty();
  std::string xml = absl::StrCat(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite "
      "name=\"",
      suite, "\" tests=\"", report.findings().size() + (failures == 0 ? 1 : 0),
      "\" failures=\"", failures, "\" errors=\"", unfinished ? 1 : 0, "\">\n");
  const auto open_case = [&](absl::string_view name) {
    absl::StrAppend(&xml, "<testcase classname=\"", suite, "\" name=\"",
                    Xml(Printable(name)), "\">");
  };
  for (const Failure* each : report.findings()) {
    const Finding& finding = each->finding;
    if (finding.level == Level::kFailure || report.strict) {
      open_case(finding.name);
      absl::StrAppend(&xml, "<failure message=\"",
                      Xml(Printable(finding.message)), "\">",
                      Xml(FailureText(*each)), "</failure><system-out>",
                      Xml(SummaryText(report)), "</system-out></testcase>\n");
    } else {
      open_case("warning " + finding.name);
      absl::StrAppend(&xml, "<system-out>", Xml(FailureText(*each)),
                      "</system-out></testcase>\n");
    }
  }
  if (failures == 0) {
    open_case("search");
    absl::StrAppend(&xml, unfinished ? "<error message=\"interrupted\"/>" : "",
                    "<system-out>", Xml(SummaryText(report)),
                    "</system-out></testcase>\n");
  }
  return xml + "</testsuite>\n</testsuites>\n";
}

std::string ReplayText(const Replayed& replayed, const ReplayOptions& options) {
  std::string text;
  for (const Finding& finding : replayed.findings) {
    // The story is about the first.
    absl::StrAppend(&text, text.empty()
                               ? Headline(finding) + Indented(replayed.story)
                               : "also: " + Headline(finding));
  }
  if (replayed.findings.empty()) text = Indented(replayed.story);
  for (const Choice& choice : replayed.unfired)
    absl::StrAppend(&text, "never fired: ", Printable(choice.ToString()), "\n");
  const uint64_t events = replayed.log.head();
  if (replayed.nearby) {
    absl::StrAppend(
        &text,
        "the log's fault no longer fires, so it was tried at the actions most "
        "like its own: ",
        *replayed.nearby == 0 ? "there are none, so this replay tests nothing"
        : replayed.recurs
            ? "it still fails there, as above"
            : absl::StrCat("none of ", Count(*replayed.nearby, "schedule"),
                           " shows the finding"),
        "\n");
  } else if (!replayed.divergence.empty()) {
    absl::StrAppend(&text, replayed.divergence, "\n");
  } else if (events == options.stop_at) {
    absl::StrAppend(&text, "stopped at @", events, ", rv ",
                    replayed.state.resource_version(), "\n");
  } else if (!options.guided && !replayed.went_on) {
    absl::StrAppend(
        &text, "replayed: all ", replayed.logged, " events are as in the log",
        replayed.stand_ins
            ? ", but for their values, since it holds stand-ins for Secrets\n"
            : "\n");
  } else {
    absl::StrAppend(
        &text, "replayed ",
        options.guided ? ""
                       : absl::StrCat("the log's ", replayed.logged,
                                      " events, and went on "),
        options.guided ? "with the log's choices: " : "with its choices: ",
        replayed.findings.empty() ? "no findings"
        : replayed.fails()        ? "it still fails"
                                  : "only warnings",
        "\n");
  }
  return text;
}

}  // namespace reckon::sim
