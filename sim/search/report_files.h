// The files of --json, --junit and RECKON_REPORTS. Each replaces only an
// earlier report.

#ifndef RECKON_SIM_SEARCH_REPORT_FILES_H_
#define RECKON_SIM_SEARCH_REPORT_FILES_H_

#include <string>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "model/value.h"

namespace reckon::sim {

// Empty for no file.
struct ReportFiles {
  std::string json;
  std::string junit;
};

// Whether it looks like what ReportJson gives.
bool IsReportJson(const Value& json);

// Gives before a search the error that writing would give after it.
absl::Status CheckReportFiles(const ReportFiles& files);
// The JSON of several is a list.
absl::Status WriteReportFiles(const ReportFiles& files,
                              absl::Span<const Value> reports);

// Into the directory that RECKON_REPORTS names, or for a shard that of Bazel's
// outputs, if there is either. `test` names the search alike in all shards.
absl::Status SaveReportOfTest(const Value& report, const std::string& test);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_REPORT_FILES_H_
