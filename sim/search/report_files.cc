#include "sim/search/report_files.h"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "absl/strings/str_cat.h"
#include "log/files/private_file.h"
#include "model/base/check.h"
#include "model/json.h"
#include "model/random.h"
#include "sim/search/options.h"
#include "sim/search/report.h"
#include "sim/search/saved_logs.h"

namespace reckon::sim {
namespace {

// One report, or the list that a merge of several searches gives.
bool IsJsonReport(absl::string_view text) {
  const Value json = ParseJson(text).value_or(Value());
  return IsReportJson(json.is_array() ? json.item(0) : json);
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

bool IsReportJson(const Value& json) {
  return json["scenario"].is_string() && json["schedules"].is_int() &&
         json["fired"].is_object() && json["findings"].is_array();
}

absl::Status CheckReportFiles(const ReportFiles& files) {
  if (!files.json.empty()) {
    RECKON_RETURN_IF_ERROR(CheckOutputFile(files.json, IsJsonReport));
  }
  if (files.junit.empty()) return absl::OkStatus();
  return CheckOutputFile(files.junit, IsJunitReport);
}

absl::Status WriteReportFiles(const ReportFiles& files,
                              absl::Span<const Value> reports) {
  absl::Status written;
  if (!files.json.empty()) {
    written.Update(WritePrivateFile(
        files.json,
        ToIndentedJson(
            reports.size() == 1
                ? reports[0]
                : Value::Array(std::vector(reports.begin(), reports.end()))) +
            "\n",
        IsJsonReport));
  }
  if (!files.junit.empty()) {
    written.Update(WritePrivateFile(files.junit, JunitOfReportJson(reports),
                                    IsJunitReport));
  }
  return written;
}

absl::Status SaveReportOfTest(const Value& report, const std::string& test) {
  constexpr size_t kLongestStem = 100;
  const Value& shard = report["shard"];
  std::string directory = Variable("RECKON_REPORTS");
  if (directory.empty() && shard["count"] != 1)
    directory = Variable("TEST_UNDECLARED_OUTPUTS_DIR");
  if (directory.empty()) return absl::OkStatus();
  std::error_code error;  // Writing the file names what is wrong.
  std::filesystem::create_directories(directory, error);
  // Its end tells most, and the hash keeps names apart that end alike.
  const std::string stem =
      FileStem(test.substr(test.size() - std::min(test.size(), kLongestStem)));
  return WriteReportFiles(
      {.json = absl::StrCat(directory, "/", stem, "-",
                            absl::Hex(StableHash(0, test) >> 32), "-shard-",
                            shard["index"].as_int(), ".json")},
      {report.With("test", test)});
}

}  // namespace reckon::sim
