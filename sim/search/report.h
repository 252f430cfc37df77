// The results of a search or a replay, for people and for CI.

#ifndef RECKON_SIM_SEARCH_REPORT_H_
#define RECKON_SIM_SEARCH_REPORT_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "model/value.h"
#include "sim/search/replay.h"
#include "sim/search/search.h"

namespace reckon::sim {

// How to run a failure again: whole lines, to follow its story.
using HowToReplay = std::function<std::string(const Failure&)>;

std::string ReportText(const Report& report, const HowToReplay& how = nullptr);
Value ReportJson(const Report& report, const HowToReplay& how = nullptr);
Value FindingJson(const Finding& finding);
// As items of a scenario's `waive`.
std::vector<std::string> WaiversOf(const Failure& failure);
// A test case for each finding, and one for the search if none fails.
std::string ReportJunit(const Report& report);

// The same from what ReportJson gave, which is all that a merge has.
std::string TextOfReportJson(const Value& report);
std::string JunitOfReportJson(absl::Span<const Value> reports);

std::string ReplayText(const Replayed& replayed, const ReplayOptions& options);

// For a log, which cannot take a line back: one for each new finding, and one
// with the counts now and then.
std::function<void(const Report&)> ProgressInLines(
    const SearchOptions& options, std::function<void(const std::string&)> show);
// Keeps a line of progress on standard error, below the findings so far, if
// that is a terminal. Destroying the function's last copy clears the line.
std::function<void(const Report&)> TerminalProgress();

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_REPORT_H_
