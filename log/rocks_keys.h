// The keys of a log in RocksDB, and walking its events.

#ifndef RECKON_LOG_ROCKS_KEYS_H_
#define RECKON_LOG_ROCKS_KEYS_H_

#include <rocksdb/iterator.h>

#include <cstdint>
#include <optional>
#include <string>

#include "log/event_log.h"

namespace reckon {

// The first byte of a key. Big-endian numbers follow it.
inline constexpr char kEventKey = 'e';  // Sequence.
// Sequence, resourceVersion; lists snapshots.
inline constexpr char kPositionKey = 'p';
inline constexpr char kSnapshotKey = 's';  // Sequence.
inline constexpr size_t kNumberBytes = 8;

std::string KeyOf(char space, uint64_t sequence);
uint64_t NumberAt(rocksdb::Slice key, size_t offset);
// Whether the cursor is at a key that starts with `space`.
bool IsIn(char space, const rocksdb::Iterator& cursor);

// The errors of these functions are bare causes.

absl::Status AsCause(const rocksdb::Status& status);

// The last event's sequence number, or 0.
absl::StatusOr<uint64_t> FindHead(rocksdb::Iterator& cursor);

// Checks that no event from `first` to `last` is missing. Without a visitor,
// it does not decode them.
absl::Status Walk(
    rocksdb::Iterator& cursor, uint64_t first, uint64_t last,
    std::optional<absl::FunctionRef<bool(const proto::Event&)>> visit);

}  // namespace reckon

#endif  // RECKON_LOG_ROCKS_KEYS_H_
