// Keeping the logs of a search's failures.

#ifndef RECKON_SIM_SEARCH_SAVED_LOGS_H_
#define RECKON_SIM_SEARCH_SAVED_LOGS_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "sim/search/search.h"

namespace reckon::sim {

// Writes the failure's log to RocksDB, with its fault-free run inside.
absl::Status SaveLog(Failure& failure, const std::string& path);

// The same, but what is at `path` already is kept, and the log gets a number.
absl::Status SaveLogAtFreeName(Failure& failure, const std::string& path);
absl::Status SaveLogAtFreeName(KeptLog& kept, const std::string& path);

// Saves in that way each log of the report that is not saved yet, as
// `directory`/`stem`-seed-N.log.
absl::Status SaveLogs(Report& report, const std::string& directory,
                      absl::string_view stem);

// A path or other text as one word for a shell, for the command that replays
// it.
std::string ShellWord(absl::string_view text);

// With _ for each character that a file's name had better not have.
std::string FileStem(absl::string_view text);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_SAVED_LOGS_H_
