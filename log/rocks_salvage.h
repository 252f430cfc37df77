// Reading a log's events straight from RocksDB's tables and write-ahead logs,
// so that damage to one file, or to those that list the others, spoils no more
// than it must. Nothing here changes a file.

#ifndef RECKON_LOG_ROCKS_SALVAGE_H_
#define RECKON_LOG_ROCKS_SALVAGE_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "log/salvaged_log.h"
#include "log/write_ahead_log.h"

namespace reckon {

// What a database's write-ahead logs hold.
struct LoggedEvents {
  uint64_t last() const { return events.empty() ? 0 : events.rbegin()->first; }

  // Encoded, by sequence number.
  std::map<uint64_t, std::string> events;
  // Those of refused appends, which an older table may still hold.
  std::set<uint64_t> deleted;
  WalCondition condition = WalCondition::kWhole;  // Of the worst file.
};
LoggedEvents ReadWriteAheadLogs(const std::string& database_path);

// `known_events` is the last event in any file.
SalvagedLog SalvageDatabase(const std::string& database_path);

}  // namespace reckon

#endif  // RECKON_LOG_ROCKS_SALVAGE_H_
