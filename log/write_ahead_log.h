// Reads a RocksDB write-ahead log. RocksDB's own reader cannot tell a tail that
// a loss of power filled with zeros from damage, and hides where it stopped.

#ifndef RECKON_LOG_WRITE_AHEAD_LOG_H_
#define RECKON_LOG_WRITE_AHEAD_LOG_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace reckon {

// In order of severity.
enum class WalCondition {
  kWhole,
  // It ends in a record that is cut short or partly zeros.
  kTorn,
  kDamaged,
};

struct WriteAheadLog {
  // Each record that passes its checks, also after one that does not.
  std::vector<std::string> records;
  WalCondition condition = WalCondition::kWhole;
};

WriteAheadLog ParseWriteAheadLog(absl::string_view bytes);

}  // namespace reckon

#endif  // RECKON_LOG_WRITE_AHEAD_LOG_H_
