#include "sim/search/report_files.h"

#include <re2/re2.h>

#include "log/files/private_file.h"
#include "model/base/check.h"
#include "model/json.h"
#include "sim/search/report.h"

namespace reckon::sim {
namespace {

bool IsJsonReport(absl::string_view text) {
  const Value report = ParseJson(text).value_or(Value());
  return report.Has("scenario") && report.Has("schedules") &&
         report.Has("fired") && report.Has("findings");
}

// Other test runners write JUnit XML too, but with times and indentation.
bool IsJunitReport(absl::string_view text) {
  return RE2::PartialMatch(
      {text.data(), text.size()},
      R"re(^<\?xml version="1.0" encoding="UTF-8"\?>\n<testsuites>\n)re"
      R"re(<testsuite name="[^"]*" tests="\d+" failures="\d+" errors="\d+">\n)re"
      R"re(<testcase classname="[^"]*" name="[^"]*"><(failure|error|system-out))re");
}

}  // namespace

absl::Status CheckReportFiles(const ReportFiles& files) {
  if (!files.json.empty()) {
    RECKON_RETURN_IF_ERROR(CheckOutputFile(files.json, IsJsonReport));
  }
  if (files.junit.empty()) return absl::OkStatus();
  return CheckOutputFile(files.junit, IsJunitReport);
}

absl::Status WriteReportFiles(const ReportFiles& files, const Report& report) {
  absl::Status written;
  if (!files.json.empty()) {
    written.Update(WritePrivateFile(
        files.json, ToIndentedJson(ReportJson(report)) + "\n", IsJsonReport));
  }
  if (!files.junit.empty()) {
    written.Update(
        WritePrivateFile(files.junit, ReportJunit(report), IsJunitReport));
  }
  return written;
}

}  // namespace reckon::sim
