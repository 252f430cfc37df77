#include "sim/search/report.h"

#include <algorithm>
#include <map>

#include "absl/algorithm/container.h"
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

uint64_t Number(const Value& value) { return value.as_int(); }

std::string Count(const Value& count, absl::string_view noun) {
  return Count(Number(count), noun);
}

std::vector<std::string> Texts(const Value& list) {
  std::vector<std::string> texts;
  for (const Value& item : list.items()) texts.push_back(item.copy_string());
  return texts;
}

bool IsFailure(const Value& finding) {
  return finding["level"] == kLevelNames[Level::kFailure];
}

size_t FailuresIn(const Value& report) {
  return absl::c_count_if(report["findings"].items(), IsFailure);
}

std::string Indented(absl::string_view lines) {
  std::string text;
  for (const absl::string_view line :
       absl::StrSplit(lines, '\n', absl::SkipEmpty())) {
    absl::StrAppend(&text, "  ", line, "\n");
  }
  return text;
}

std::string Headline(const Value& finding) {
  return Printable(absl::StrCat(IsFailure(finding) ? "FOUND " : "WARNING ",
                                finding["name"].as_string(), ": ",
                                finding["message"].as_string())) +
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

std::string FindingText(const Value& finding) {
  std::string text = Headline(finding);
  if (finding["story"].empty() && finding["waivers"].empty()) return text;
  absl::StrAppend(&text, "  seed ", Number(finding["seed"]));
  if (!finding["variant"].empty())
    absl::StrAppend(&text, ", variant ", finding["variant"].as_string());
  const uint64_t choices = finding["choices"].size();
  if (const uint64_t before = Number(finding["choicesBeforeShrinking"]);
      before == 0) {
    absl::StrAppend(&text, ": with no fault\n");
  } else {
    absl::StrAppend(&text, ": ", Count(choices, "departure"),
                    " from the fault-free run");
    if (choices < before) absl::StrAppend(&text, ", shrunk from ", before);
    absl::StrAppend(&text, "; ", Count(finding["schedules"], "schedule"),
                    " showed it\n");
  }
  if (finding["reproduced"] == false) {
    absl::StrAppend(
        &text,
        "  NOT REPRODUCED: the same choices gave the run below, so the "
        "controller depends on something\n  that the simulator does not "
        "hold, such as a global, an address or the wall clock\n");
  }
  absl::StrAppend(&text, "\n", Indented(finding["story"].as_string()), "\n");
  if (const absl::string_view yaml = finding["scenario"].as_string();
      !yaml.empty() && IsFailure(finding)) {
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
  for (const Value& symptom : finding["also"].items()) {
    symptoms.push_back(absl::StrCat("  ", symptom["name"].as_string(), ": ",
                                    symptom["message"].as_string()));
  }
  absl::StrAppend(&text, Lines("  also", symptoms));
  return absl::StrCat(text, "  waive:  [",
                      Printable(absl::StrJoin(Texts(finding["waivers"]), ", ")),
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

std::string VariantsText(const Value& coverage) {
  if (coverage["variants"].empty()) return "";
  std::vector<std::string> kinds;
  uint64_t schedules = 0;
  for (const Value& count : coverage["variants"].items()) {
    const uint64_t refused = Number(count["refused"]);
    kinds.push_back(absl::StrCat(
        count["kind"].as_string(), " ", Number(count["tried"]), " of ",
        Number(count["possible"]),
        refused == 0 ? "" : absl::StrCat(" (", refused, " refused)")));
    schedules += Number(count["schedules"]);
  }
  std::string text = absl::StrCat("variants, in ", Count(schedules, "schedule"),
                                  ": ", absl::StrJoin(kinds, ", "), "\n");
  std::map<StepOutcome, std::vector<std::string>, std::greater<>> fields;
  const absl::Span<const Value> all = coverage["fields"].items();
  for (const Value& field : all) {
    const bool one_kind = all.front()["kind"] == all.back()["kind"];
    fields[kStepOutcomeNames.Find(field["outcome"].as_string())
               .value_or(StepOutcome::kUnknown)]
        .push_back(
            absl::StrCat(one_kind ? "" : field["kind"].copy_string() + " ",
                         field["field"].as_string()));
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

std::string PermissionsText(const Value& coverage) {
  if (coverage["serviceAccounts"].empty()) return "";
  std::string text = absl::StrCat(
      "ran as ServiceAccount ",
      Printable(absl::StrJoin(Texts(coverage["serviceAccounts"]), ", ")),
      coverage["unusedPermissions"].empty() ? "\n" : ", and never used:\n");
  for (const Value& line : coverage["unusedPermissions"].items())
    absl::StrAppend(&text, "  ", Printable(line.as_string()), "\n");
  return text;
}

std::string CoverageText(const Value& coverage, absl::string_view release) {
  if (coverage["steps"].empty()) return "";
  std::string text =
      absl::StrCat("tried: ", Number(coverage["tried"]), " of ",
                   Count(coverage["possible"], "single fault"), ", and ",
                   Count(coverage["combinations"], "combination"),
                   ", on Kubernetes ", Printable(release), "\n");
  for (const Value& count : coverage["steps"].items()) {
    if (count["possible"] == 0) continue;
    const uint64_t step = Number(count["step"]);
    absl::StrAppend(
        &text, "  ", Number(count["tried"]), " of ", Number(count["possible"]),
        step == 0 ? " at the " : absl::StrCat(" in step ", step, ", "),
        Printable(count["description"].as_string()), "\n");
  }
  absl::StrAppend(&text, VariantsText(coverage), PermissionsText(coverage));
  std::vector<std::string> skipped;
  for (const Value& skip : coverage["skipped"].items()) {
    skipped.push_back(absl::StrCat(
        skip["check"].as_string(), skip["object"].empty() ? "" : " for ",
        skip["object"].as_string(), ", in ", Count(skip["runs"], "run"), ": ",
        skip["reason"].as_string()));
  }
  absl::StrAppend(&text, Lines("skipped", skipped));
  if (!coverage["noise"].empty()) {
    absl::StrAppend(&text, "noise, which is not compared: ",
                    Printable(absl::StrJoin(Texts(coverage["noise"]), "; ")),
                    "\n");
  }
  std::vector<std::string> waived;
  for (const Value& each : coverage["waived"].items()) {
    waived.push_back(absl::StrCat(each["waiver"].as_string(), ", in ",
                                  Count(each["runs"], "run")));
  }
  return text + Lines("waived", waived) +
         Lines("matched nothing", Texts(coverage["unmatched"]));
}

std::string Xml(absl::string_view text) {
  return absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string SummaryText(const Value& report) {
  const size_t findings = report["findings"].size();
  const size_t failures = FailuresIn(report);
  std::string text =
      absl::StrCat(Printable(report["scenario"].as_string()), ": ",
                   findings == 0 ? "no findings" : Count(findings, "finding"),
                   " in ", Count(report["schedules"], "schedule"));
  if (findings > failures) {
    absl::StrAppend(
        &text, ": ", Count(failures, "failure"), " and ",
        Count(findings - failures, "warning"),
        report["strict"].as_bool() ? ", which fail a strict search" : "");
  }
  absl::StrAppend(
      &text, report["interrupted"].as_bool() ? " (INTERRUPTED)" : "", "\n");
  if (const Value& shard = report["shard"]; Number(shard["count"]) > 1) {
    absl::StrAppend(&text, "shard: ", Number(shard["index"]), "/",
                    Number(shard["count"]), "\n");
  }
  std::vector<std::string> fired;
  for (const ChoiceKind kind : AllChoiceKinds()) {
    if (const uint64_t count = Number(report["fired"][ChoiceKindName(kind)]))
      fired.push_back(absl::StrCat(ChoiceKindName(kind), " ", count));
  }
  if (!fired.empty())
    absl::StrAppend(&text, "fired: ", absl::StrJoin(fired, ", "), "\n");
  absl::StrAppend(&text, CoverageText(report["coverage"],
                                      report["kubernetes"].as_string()));
  if (!report["keptLog"].empty()) {
    absl::StrAppend(&text, "log of seed ", Number(report["keptSeed"]), ": ",
                    Printable(report["keptLog"].as_string()), "\n");
  }
  for (const Value& note : report["notes"].items())
    absl::StrAppend(&text, "note: ", Printable(note.as_string()), "\n");
  return text;
}

std::string JunitSuite(const Value& report) {
  const std::string suite = Xml(
      Printable(report[report.Has("test") ? "test" : "scenario"].as_string()));
  const bool strict = report["strict"].as_bool();
  const size_t findings = report["findings"].size();
  const size_t failures = strict ? findings : FailuresIn(report);
  const bool unfinished = failures == 0 && report["interrupted"].as_bool();
  std::string xml =
      absl::StrCat("<testsuite name=\"", suite, "\" tests=\"",
                   findings + (failures == 0 ? 1 : 0), "\" failures=\"",
                   failures, "\" errors=\"", unfinished ? 1 : 0, "\">\n");
  const auto open_case = [&](absl::string_view name) {
    absl::StrAppend(&xml, "<testcase classname=\"", suite, "\" name=\"",
                    Xml(Printable(name)), "\">");
  };
  for (const Value& finding : report["findings"].items()) {
    if (IsFailure(finding) || strict) {
      open_case(finding["name"].as_string());
      absl::StrAppend(&xml, "<failure message=\"",
                      Xml(Printable(finding["message"].as_string())), "\">",
                      Xml(FindingText(finding)), "</failure><system-out>",
                      Xml(SummaryText(report)), "</system-out></testcase>\n");
    } else {
      open_case("warning " + finding["name"].copy_string());
      absl::StrAppend(&xml, "<system-out>", Xml(FindingText(finding)),
                      "</system-out></testcase>\n");
    }
  }
  if (failures == 0) {
    open_case("search");
    absl::StrAppend(&xml, unfinished ? "<error message=\"interrupted\"/>" : "",
                    "<system-out>", Xml(SummaryText(report)),
                    "</system-out></testcase>\n");
  }
  return xml + "</testsuite>\n";
}

}  // namespace

std::vector<std::string> WaiversOf(const Failure& failure) {
  std::vector<std::string> waivers;
  waivers.reserve(failure.waivers.size());
  for (const Waiver& waiver : failure.waivers)
    waivers.push_back(waiver.ToString());
  return waivers;
}

std::string TextOfReportJson(const Value& report) {
  std::string text;
  for (const Value& finding : report["findings"].items()) {
    absl::StrAppend(&text, FindingText(finding),
                    Indented(finding["replay"].as_string()), "\n");
  }
  return text + SummaryText(report);
}

std::string JunitOfReportJson(absl::Span<const Value> reports) {
  std::string xml =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const Value& report : reports) xml += JunitSuite(report);
  return xml + "</testsuites>\n";
}

std::string ReportText(const Report& report, const HowToReplay& how) {
  return TextOfReportJson(ReportJson(report, how));
}

std::string ReportJunit(const Report& report) {
  return JunitOfReportJson({ReportJson(report)});
}

std::string ReplayText(const Replayed& replayed, const ReplayOptions& options) {
  std::string text;
  for (const Finding& finding : replayed.findings) {
    // The story is about the first.
    absl::StrAppend(
        &text, text.empty()
                   ? Headline(FindingJson(finding)) + Indented(replayed.story)
                   : "also: " + Headline(FindingJson(finding)));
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
