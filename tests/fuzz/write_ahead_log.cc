// An input is a write-ahead log of RocksDB's.

#include "log/write_ahead_log.h"

#include <algorithm>
#include <string>

#include "tests/fuzz/target.h"

namespace reckon::fuzz {

bool Try(absl::string_view input) {
  const WriteAheadLog whole = ParseWriteAheadLog(input);
  if (input.empty() || whole.condition != WalCondition::kWhole) return false;
  for (size_t size = 0; size < input.size(); ++size) {
    std::string torn(input.substr(0, size));
    for (const size_t filled : {size, input.size() + 1}) {
      torn.resize(filled);
      const WriteAheadLog part = ParseWriteAheadLog(torn);
      RECKON_CHECK(part.condition != WalCondition::kDamaged);
      RECKON_CHECK(part.records.size() <= whole.records.size());
      RECKON_CHECK(std::equal(part.records.begin(), part.records.end(),
                              whole.records.begin()));
    }
    std::string changed(input);
    changed[size] ^= 1;
    RECKON_CHECK(ParseWriteAheadLog(changed).condition != WalCondition::kWhole);
  }
  return true;
}

}  // namespace reckon::fuzz
