// An input is the contents of a block of a RocksDB table, or a whole table.

#include "log/table_blocks.h"

#include <optional>

#include "tests/fuzz/target.h"

namespace reckon::fuzz {

bool Try(absl::string_view input) {
  const char* reached = input.data();
  const bool whole = WalkBlock(
      input, [&](absl::string_view, std::optional<absl::string_view> value) {
        if (!value) return true;
        // Values lie in the input, one after another.
        RECKON_CHECK(value->data() >= reached && value->end() <= input.end());
        reached = value->end();
        return true;
      });
  WalkTable(input, [](absl::string_view, std::optional<absl::string_view>) {
    return true;
  });
  return whole;
}

}  // namespace reckon::fuzz
