// The files of --json and --junit. Each replaces only an earlier report.

#ifndef RECKON_SIM_SEARCH_REPORT_FILES_H_
#define RECKON_SIM_SEARCH_REPORT_FILES_H_

#include <string>

#include "absl/status/status.h"
#include "sim/search/search.h"

namespace reckon::sim {

// Empty for no file.
struct ReportFiles {
  std::string json;
  std::string junit;
};

// Gives before a search the error that writing would give after it.
absl::Status CheckReportFiles(const ReportFiles& files);
absl::Status WriteReportFiles(const ReportFiles& files, const Report& report);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_REPORT_FILES_H_
