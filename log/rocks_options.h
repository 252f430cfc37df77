// How a log sets RocksDB up.

#ifndef RECKON_LOG_ROCKS_OPTIONS_H_
#define RECKON_LOG_ROCKS_OPTIONS_H_

#include <cstddef>

namespace rocksdb {
struct Options;
}

namespace reckon {

// How much is appended between flushes. A reader beside a writer replays this.
inline constexpr size_t kWriteBufferBytes = 16 << 20;

// Quick to open, silent, and with files that only their owner can read.
rocksdb::Options RocksOptions();

}  // namespace reckon

#endif  // RECKON_LOG_ROCKS_OPTIONS_H_
