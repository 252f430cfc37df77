#include "cli/apply.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/cluster.h"
#include "cli/terminal.h"
#include "engine/manifests/files.h"
#include "model/check.h"

namespace reckon {
namespace {

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  RECKON_ASSIGN_OR_RETURN(const std::vector<Manifest> manifests,
                          ReadSomeManifests(arguments.All("--filename")));
  RECKON_ASSIGN_OR_RETURN(
      const auto log,
      OpenLogToWrite(arguments.Get("LOG"), {.sync = arguments.Has("--sync")}));
  RECKON_ASSIGN_OR_RETURN(auto engine, Engine::Open(*log, RealEnvironment()));
  RECKON_ASSIGN_OR_RETURN(
      const std::vector<Applied> results,
      ApplyManifests(*engine, manifests, {.ns = arguments.Get("--namespace")}));
  const Exit exit = ReportApplied(results);
  engine.reset();
  RECKON_RETURN_IF_ERROR(log->Close());
  return exit;
}

}  // namespace

absl::StatusOr<std::vector<Manifest>> ReadSomeManifests(
    absl::Span<const std::string> paths) {
  std::vector<Manifest> manifests = ReadManifests(paths);
  for (const Manifest& manifest : manifests) {
    if (manifest.error.empty()) return manifests;
  }
  // Stopping here keeps a mistyped path from leaving a new log behind.
  for (const Manifest& manifest : manifests) {
    PrintError(absl::StrCat(manifest.Place(), ": ", manifest.error));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("no objects to apply in ", absl::StrJoin(paths, ", ")));
}

Exit ReportApplied(absl::Span<const Applied> results) {
  size_t refused = 0;
  for (const Applied& result : results) {
    for (const std::string& warning : result.warnings) {
      PrintWarning(warning);
    }
    if (result.ok()) {
      PrintLine(result.ToString());
    } else {
      PrintError(result.ToString());
      ++refused;
    }
  }
  if (refused == 0) return Exit::kSuccess;
  if (refused < results.size()) {
    PrintNote(absl::StrCat(refused, " of ", results.size(),
                           " refused; the log keeps the rest"));
  }
  return Exit::kRefused;
}

Command ApplyCommand() {
  return {
      .name = "apply",
      .summary = "Apply manifests to a log, making the log if there is none",
      .parameters = {LogParameter(),
                     {.names = "-f,--filename",
                      .help = "A file, a directory (read recursively) or - for "
                              "standard input; may be repeated",
                      .value_name = "PATH",
                      .takes = Parameter::Takes::kMany,
                      .required = true},
                     {.names = "-n,--namespace",
                      .help = "For objects that name none (default: default)",
                      .value_name = "NS"},
                     {.names = "--sync",
                      .help = "Make each write survive a loss of power",
                      .takes = Parameter::Takes::kNothing}},
      .examples = {"reckon apply cluster.log -f config/crd -f config/samples",
                   "helm template ./chart | reckon apply cluster.log -f -"},
      .run = Run,
  };
}

}  // namespace reckon
