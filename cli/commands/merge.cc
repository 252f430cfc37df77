#include "cli/commands/merge.h"

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/output/terminal.h"
#include "engine/manifests/files.h"
#include "model/base/check.h"
#include "model/json.h"
#include "sim/search/merge.h"
#include "sim/search/report.h"
#include "sim/search/report_files.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<Value> ReadReport(const std::string& path) {
  RECKON_ASSIGN_OR_RETURN(const std::string text, ReadInput(path));
  const absl::StatusOr<Value> json =
      ParseJson(absl::StripPrefix(text, "\xEF\xBB\xBF"));
  if (json.ok() && sim::IsReportJson(*json)) return json;
  return absl::InvalidArgumentError(
      absl::StrCat(path, " is not the JSON report of a search",
                   json.ok() ? "" : ": ", json.status().message()));
}

// A directory may also hold other JSON files, and an earlier merge's `output`.
absl::Status ReadReports(const std::string& path, const std::string& output,
                         std::vector<Value>& reports) {
  std::error_code error;
  if (!fs::is_directory(path, error)) {
    RECKON_ASSIGN_OR_RETURN(reports.emplace_back(), ReadReport(path));
    return absl::OkStatus();
  }
  const size_t before = reports.size();
  for (fs::recursive_directory_iterator each(path, error), end;
       !error && each != end; each.increment(error)) {
    std::error_code absent;
    if (each->path().extension() != ".json" ||
        fs::equivalent(each->path(), output, absent))
      continue;
    const absl::StatusOr<Value> report = ReadReport(each->path());
    if (report.ok()) {
      reports.push_back(*report);
    } else {
      PrintWarning(report.status().message());
    }
  }
  if (error)
    return absl::InvalidArgumentError(
        absl::StrCat(path, ": ", error.message()));
  if (reports.size() > before) return absl::OkStatus();
  return absl::NotFoundError(
      absl::StrCat(path, " holds no report of a search"));
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const sim::ReportFiles files = {arguments.Get("--json"),
                                  arguments.Get("--junit")};
  RECKON_RETURN_IF_ERROR(sim::CheckReportFiles(files));
  std::vector<Value> shards;
  for (const std::string& path : arguments.All("REPORT"))
    RECKON_RETURN_IF_ERROR(ReadReports(path, files.json, shards));
  RECKON_ASSIGN_OR_RETURN(const std::vector<Value> reports,
                          sim::MergeReports(shards));
  bool passed = true;
  for (const Value& report : reports) {
    passed &= report["passed"].as_bool();
    if (&report != &reports.front()) PrintLine("");
    if (reports.size() > 1 && report.Has("test"))
      PrintLine("=== " + report["test"].copy_string());
    Print(absl::StripSuffix(sim::TextOfReportJson(report), "\n"));
  }
  RECKON_RETURN_IF_ERROR(sim::WriteReportFiles(files, reports));
  return passed ? Exit::kSuccess : Exit::kRefused;
}

}  // namespace

Command MergeCommand() {
  return {
      .name = "merge",
      .summary = "Merge the reports of a search's shards into one",
      .parameters = {{.names = "REPORT",
                      .help = "A shard's JSON report, or a directory of them",
                      .takes = Parameter::Takes::kMany,
                      .required = true},
                     {.names = "--json",
                      .help = "Write the merged report to this file, as JSON",
                      .value_name = "FILE"},
                     {.names = "--junit",
                      .help = "Write JUnit XML to this file",
                      .value_name = "FILE"}},
      .examples =
          {"# After RECKON_SHARD=I/N RECKON_REPORTS=reports in each job:",
           "reckon merge reports --junit search.xml"},
      .run = Run,
  };
}

}  // namespace reckon
