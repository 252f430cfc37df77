// Reads a RocksDB table from its start, for when the index at its end is
// damaged and RocksDB itself can read none of it.

#ifndef RECKON_LOG_TABLE_BLOCKS_H_
#define RECKON_LOG_TABLE_BLOCKS_H_

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"

namespace reckon {

// Gets a key and its value, which a deletion lacks. False ends the walk.
using EntryVisitor = absl::FunctionRef<bool(absl::string_view,
                                            std::optional<absl::string_view>)>;

// Visits the entries in order of key, the newest of each first, up to the first
// block that fails its checksum. The index follows the last entry unmarked, so
// the visitor must stop at a key that it does not know.
void WalkTable(absl::string_view table, EntryVisitor visit);

// The same for the contents of one block. False if it did not reach their end.
bool WalkBlock(absl::string_view block, EntryVisitor visit);

}  // namespace reckon

#endif  // RECKON_LOG_TABLE_BLOCKS_H_
