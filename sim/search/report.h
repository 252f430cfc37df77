// The results of a search or a replay, for people and for CI.

#ifndef RECKON_SIM_SEARCH_REPORT_H_
#define RECKON_SIM_SEARCH_REPORT_H_

#include <functional>
#include <string>
#include <vector>

#include "model/value.h"
#include "sim/search/replay.h"
#include "sim/search/search.h"

namespace reckon::sim {

// How to run a failure again: whole lines, to follow its story.
using HowToReplay = std::function<std::string(const Failure&)>;

std::string ReportText(const Report& report, const HowToReplay& how = nullptr);
Value ReportJson(const Report& report);
Value FindingJson(const Finding& finding);
// As items of a scenario's `waive`.
std::vector<std::string> WaiversOf(const Failure& failure);
// A test case for each finding, and one for the search if none fails.
std::string ReportJunit(const Report& report);

std::string ReplayText(const Replayed& replayed, const ReplayOptions& options);

// Keeps a line of progress on standard error, if that is a terminal. Destroying
// the function's last copy clears the line.
std::function<void(const Report&)> TerminalProgress();

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_REPORT_H_
