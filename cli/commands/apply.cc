#include "cli/commands/apply.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/arguments/release_flags.h"
#include "cli/logs/cluster.h"
#include "cli/output/terminal.h"
#include "engine/manifests/files.h"
#include "model/base/check.h"

namespace reckon {
namespace {

// A project's directory may well hold only other projects' kinds, but nobody
// names a file to have all of it skipped.
bool IsMissingDefinition(absl::Span<const std::string> paths,
                         absl::Span<const Applied> results) {
  std::error_code unused;
  return std::none_of(paths.begin(), paths.end(),
                      [&](const std::string& path) {
                        return std::filesystem::is_directory(path, unused);
                      }) &&
         std::all_of(results.begin(), results.end(), [](const Applied& each) {
           return each.outcome == Applied::Outcome::kUndefined;
         });
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  RECKON_ASSIGN_OR_RETURN(const Release release, ReleaseOf(arguments));
  RECKON_ASSIGN_OR_RETURN(
      const std::vector<Manifest> manifests,
      ReadSomeManifests(arguments.All("--filename"), release,
                        arguments.Get("--namespace")));
  RECKON_ASSIGN_OR_RETURN(
      const auto log,
      OpenLogToWrite(arguments.Get("LOG"), {.sync = arguments.Has("--sync")}));
  RECKON_ASSIGN_OR_RETURN(
      auto engine, Engine::Open(*log, RealEnvironment(), {.release = release}));
  RECKON_ASSIGN_OR_RETURN(
      const std::vector<Applied> results,
      ApplyManifests(*engine, manifests, {.ns = arguments.Get("--namespace")}));
  Exit exit = ReportApplied(results);
  if (IsMissingDefinition(arguments.All("--filename"), results)) {
    PrintError("nothing was applied");
    exit = Exit::kRefused;
  }
  engine.reset();
  RECKON_RETURN_IF_ERROR(log->Close());
  return exit;
}

}  // namespace

absl::StatusOr<std::vector<Manifest>> ReadSomeManifests(
    absl::Span<const std::string> paths, Release release,
    const std::string& ns) {
  std::vector<Source> sources;
  for (const std::string& path : paths) {
    absl::StatusOr<Source> source = ParseSource(path);
    if (!source.ok()) {
      return UsageError(absl::StrCat("-f: ", source.status().message()));
    }
    if (source->ns.empty()) source->ns = ns;
    source->kubernetes = release;
    sources.push_back(*std::move(source));
  }
  const auto [manifests, notes] = ReadManifests(sources);
  for (const std::string& note : notes) PrintNote(note);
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
  size_t loaded = 0;
  for (const Applied& result : results) {
    for (const std::string& warning : result.warnings) {
      PrintWarning(warning);
    }
    if (result.skipped()) continue;
    if (result.ok()) {
      PrintLine(result.ToString());
      ++loaded;
    } else {
      PrintError(result.ToString());
      ++refused;
    }
  }
  if (refused == 0) return Exit::kSuccess;
  if (loaded > 0) {
    PrintNote(absl::StrCat(refused, " of ", refused + loaded,
                           " refused; the log keeps the rest"));
  }
  return Exit::kRefused;
}

Command ApplyCommand() {
  return {
      .name = "apply",
      .summary =
          "Apply manifests to a log's cluster, creating the log if there is "
          "none",
      .parameters =
          {LogParameter(),
           {.names = "-f,--filename",
            .help = "A file, a directory, a kustomize directory, a Helm chart "
                    "or - for standard input; may be repeated",
            .value_name = "PATH",
            .takes = Parameter::Takes::kMany,
            .required = true},
           {.names = "-n,--namespace",
            .help =
                "The namespace for objects that have none (default: default)",
            .value_name = "NS"},
           KubernetesVersionParameter(),
           FeatureGatesParameter(),
           {.names = "--sync",
            .help =
                "Flush each write to disk, so that it survives a power loss",
            .takes = Parameter::Takes::kNothing}},
      .examples = {"reckon apply cluster.log -f config/crd -f config/samples",
                   "reckon apply cluster.log -f '{chart: ./chart, values: "
                   "{replicas: 2}}'"},
      .run = Run,
  };
}

}  // namespace reckon
