#include "cli/commands/scenario.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/arguments/secrets_flag.h"
#include "cli/arguments/selection.h"
#include "cli/logs/cluster.h"
#include "cli/logs/inspection.h"
#include "cli/output/terminal.h"
#include "engine/secrets/masked_log.h"
#include "log/files/private_file.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "model/yaml/yaml.h"
#include "sim/extract/extract.h"

namespace reckon {
namespace {

constexpr absl::string_view kHeading = "# Made by reckon scenario.\n";

// A scenario is meant to be edited, so none is replaced.
bool Never(absl::string_view) { return false; }

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const std::string file = arguments.Get("FILE");
  if (!file.empty()) RECKON_RETURN_IF_ERROR(CheckOutputFile(file, Never));
  RECKON_ASSIGN_OR_RETURN(const auto real,
                          OpenLogToRead(arguments.Get("LOG"), Secrets::kShown,
                                        LastMomentAsked(arguments)));
  SecretMask mask(SecretMask::Style::kStandIns);
  if (SecretsOf(arguments) == Secrets::kHidden)
    RECKON_RETURN_IF_ERROR(mask.Learn(*real));
  RECKON_ASSIGN_OR_RETURN(
      const Inspection inspection,
      Inspection::Of(std::make_unique<MaskedLog>(*real, mask)));
  RECKON_ASSIGN_OR_RETURN(const EventRange range,
                          RangeOf(arguments, *inspection.log));
  RECKON_RETURN_IF_ERROR(
      Select({}, arguments.Get("--namespace"), inspection.survey).status());
  sim::ExtractOptions options = {.start = range.first,
                                 .last = range.last,
                                 .ns = arguments.Get("--namespace")};
  RECKON_ASSIGN_OR_RETURN(
      options.controllers,
      ActorsNamed(arguments.All("--controller"), inspection.survey));
  RECKON_ASSIGN_OR_RETURN(
      sim::Extracted scenario,
      sim::ExtractScenario(*inspection.log, inspection.survey, options));
  if (!mask.sources().empty())
    scenario.notes.emplace_back(
        "The values of Secrets have stand-ins; --show-secrets keeps the real "
        "ones");
  if (scenario.document["steps"].empty())
    PrintWarning(
        "the scenario has no steps: that part of the log has no write by a "
        "user whose content was recorded");

  std::string text(kHeading);
  for (const std::string& note : scenario.notes)
    absl::StrAppend(&text, "# ", Printable(note), ".\n");
  text += ToYaml(scenario.document);
  if (file.empty()) {
    Print(text);
    return Exit::kSuccess;
  }
  RECKON_RETURN_IF_ERROR(WritePrivateFile(file, text, Never));
  PrintLine(absl::StrCat(file, " holds ", scenario.document["objects"].size(),
                         " objects and ", scenario.document["steps"].size(),
                         " steps"));
  for (const std::string& note : scenario.notes) PrintNote(note + ".");
  return Exit::kSuccess;
}

}  // namespace

Command ScenarioCommand() {
  return {
      .name = "scenario",
      .summary =
          "Turn part of a log into a scenario: its objects, and what users did",
      .parameters =
          {LogParameter(),
           {.names = "FILE",
            .help = "The file to write (default: standard output)"},
           {.names = "--from",
            .help = "Start from the objects at this resourceVersion, or with "
                    "@N after the Nth event",
            .value_name = "RV"},
           ToParameter(),
           TestParameter(),
           {.names = "--controller",
            .help = "The controller under test, as `reckon log` names it, "
                    "whose writes are left out; may be repeated (default: all "
                    "that seem to be controllers)",
            .value_name = "ACTOR",
            .takes = Parameter::Takes::kMany},
           {.names = "-n,--namespace",
            .help = "Only this namespace (default: those that users and "
                    "controllers touch in that part of the log)",
            .value_name = "NS"},
           {.names = "--show-secrets",
            .help = "Keep the values of Secrets, which are otherwise replaced "
                    "with stand-in values",
            .takes = Parameter::Takes::kNothing}},
      .examples = {"reckon scenario cluster.log --from 4120 --to 4388 "
                   "--controller my-operator > incident.yaml",
                   "reckon explore incident.yaml -- ./my-operator"},
      .run = Run,
  };
}

}  // namespace reckon
