#include "cli/commands/import.h"

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "cli/output/terminal.h"
#include "engine/audit/import.h"
#include "log/new_log.h"
#include "log/rocks_log.h"
#include "model/base/check.h"
#include "model/base/timestamp.h"
#include "model/json.h"

namespace reckon {
namespace {

// A file of another format has one on every line.
constexpr uint64_t kMostFaultsNamed = 1000;

std::string TimeOf(int64_t micros) {
  return FormatTimestamp(absl::FromUnixMicros(micros));
}

absl::StatusOr<ImportSummary> Import(const Arguments& arguments) {
  uint64_t faults = 0;
  ImportOptions options = {.audit_paths = arguments.All("--audit"),
                           .dump_paths = arguments.All("--state"),
                           .on_fault = [&](absl::string_view fault) {
                             if (++faults <= kMostFaultsNamed)
                               PrintError(fault);
                             if (faults == kMostFaultsNamed + 1)
                               PrintNote("Any more are only counted.");
                           }};
  for (const std::string& path : arguments.All("PATH"))
    options.audit_paths.push_back(path);
  ImportSummary summary;
  RECKON_RETURN_IF_ERROR(MakeNewLog(
      arguments.Get("LOG"), [&](const std::string& draft) -> absl::Status {
        RECKON_ASSIGN_OR_RETURN(const auto log, RocksLog::Create(draft));
        const std::string scratch = draft + "/sorting";
        RECKON_ASSIGN_OR_RETURN(summary, ImportAudit(options, scratch, *log));
        std::error_code error;
        std::filesystem::remove_all(scratch, error);
        return error ? absl::UnavailableError(absl::StrCat(
                           "cannot remove ", scratch, ": ", error.message()))
                     : log->Close();
      }));
  return summary;
}

void ShowText(const std::string& path, const ImportSummary& summary) {
  PrintLine(absl::StrCat(
      path, " holds ", summary.requests, " requests from ",
      TimeOf(summary.first_micros), " to ", TimeOf(summary.last_micros),
      ", and ends with ", summary.objects, " objects at ",
      summary.end.resource_version == 0
          ? "an unknown resourceVersion"
          : absl::StrCat("rv ", summary.end.resource_version)));
  if (summary.dumped_objects == 0)
    PrintNote(
        "Objects that no request touched are unknown. --state takes a dump of "
        "them.");
  if (summary.unknown_bodies > 0) {
    PrintNote(absl::StrCat(
        "Writes whose result is unknown: ", summary.unknown_bodies,
        ". An audit policy records results at the level RequestResponse."));
  }
  if (summary.gaps > 0)
    PrintNote(absl::StrCat("Gaps in the audit log: ", summary.gaps,
                           ". \"reckon log\" shows each as GAP."));
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  RECKON_ASSIGN_OR_RETURN(const ImportSummary summary, Import(arguments));
  if (arguments.Has("--output")) {
    Print(ToIndentedJson(
        Value::Object({{"log", arguments.Get("LOG")},
                       {"files", summary.files},
                       {"badLines", summary.faults},
                       {"requests", summary.requests},
                       {"dumpedObjects", summary.dumped_objects},
                       {"unknownResults", summary.unknown_bodies},
                       {"gaps", summary.gaps},
                       {"objects", summary.objects},
                       {"events", summary.end.sequence},
                       {"resourceVersion", summary.end.resource_version},
                       {"from", TimeOf(summary.first_micros)},
                       {"to", TimeOf(summary.last_micros)}})));
  } else {
    ShowText(arguments.Get("LOG"), summary);
  }
  if (summary.faults == 0) return Exit::kSuccess;
  PrintNote(absl::StrCat("Entries that could not be read: ", summary.faults,
                         ". The log keeps the rest."));
  return Exit::kRefused;
}

}  // namespace

Command ImportCommand() {
  return {
      .name = "import",
      .summary = "Make a log from a real cluster's audit logs",
      .parameters =
          {{.names = "LOG", .help = "The log to make", .required = true},
           {.names = "PATH",
            .help = "More audit logs, as in --audit audit*.log",
            .takes = Parameter::Takes::kMany},
           {.names = "--audit",
            .help = "Audit logs as JSON, plain or gzip, with entries of up to "
                    "32 MiB: a file, a directory or -; may be repeated",
            .value_name = "PATH",
            .takes = Parameter::Takes::kMany,
            .required = true},
           {.names = "--state",
            .help = "The output of kubectl get -o yaml, to use as the starting "
                    "state; may be repeated",
            .value_name = "PATH",
            .takes = Parameter::Takes::kMany},
           {.names = "-o,--output",
            .help = "One JSON document",
            .choices = {"json"}}},
      .examples =
          {"reckon import cluster.log --audit /var/log/kubernetes/audit/",
           "reckon import cluster.log --audit audit.log.gz --state dump.yaml",
           "gcloud logging read 'resource.type=k8s_cluster' --format=json | "
           "reckon import cluster.log --audit -"},
      .run = Run,
  };
}

}  // namespace reckon
