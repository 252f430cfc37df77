// The results of a search or a replay, for people and for CI.

#ifndef RECKON_SIM_SEARCH_REPORT_H_
#define RECKON_SIM_SEARCH_REPORT_H_

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "model/value.h"
#include "sim/search/replay.h"
#include "sim/search/search.h"

namespace reckon::sim {

// How to run a failure again: whole lines, to follow its story.
using HowToReplay = std::function<std::string(const Failure&)>;

std::string ReportText(const Report& report, const HowToReplay& how = nullptr);
Value ReportJson(const Report& report);
// One test case for each failure, or one that passes.
std::string ReportJunit(const Report& report);

std::string ReplayText(const Replayed& replayed, const ReplayOptions& options);

// Writes the failure's log to RocksDB, with its fault-free run inside.
absl::Status SaveLog(Failure& failure, const std::string& path);

// Saves each failure's log as `directory`/`stem`-seed-N.log. A log that is
// there already is kept, and the new one gets a number.
absl::Status SaveLogs(Report& report, const std::string& directory,
                      absl::string_view stem);

// Keeps a line of progress on standard error, if that is a terminal. Destroying
// the function's last copy clears the line.
std::function<void(const Report&)> TerminalProgress();

// The text as one word for a shell.
std::string ShellWord(absl::string_view text);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_REPORT_H_
