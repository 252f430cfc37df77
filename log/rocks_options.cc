#include "log/rocks_options.h"

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>
#include <rocksdb/flush_block_policy.h>
#include <rocksdb/options.h>
#include <rocksdb/table.h>
#include <sys/stat.h>

#include <memory>
#include <string>

namespace reckon {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

// RocksDB's own diary would be the one file that every open changes.
class SilentLogger final : public rocksdb::Logger {
 public:
  SilentLogger() : Logger(rocksdb::NUM_INFO_LOG_LEVELS) {}
  void Logv(const char*, va_list) override {}
  void Logv(rocksdb::InfoLogLevel, const char*, va_list) override {}
};

// Logs hold Secrets, and a file keeps its mode when it is copied elsewhere.
class PrivateFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  PrivateFileSystem() : FileSystemWrapper(FileSystem::Default()) {}
  const char* Name() const override { return "PrivateFileSystem"; }

  IOStatus NewWritableFile(const std::string& path,
                           const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           IODebugContext* debug) override {
    return Restrict(target()->NewWritableFile(path, options, file, debug), path,
                    0600);
  }
  IOStatus LockFile(const std::string& path, const IOOptions& options,
                    rocksdb::FileLock** lock, IODebugContext* debug) override {
    return Restrict(target()->LockFile(path, options, lock, debug), path, 0600);
  }
  IOStatus CreateDirIfMissing(const std::string& path, const IOOptions& options,
                              IODebugContext* debug) override {
    return Restrict(target()->CreateDirIfMissing(path, options, debug), path,
                    0700);
  }

 private:
  static IOStatus Restrict(IOStatus made, const std::string& path,
                           mode_t mode) {
    if (made.ok()) chmod(path.c_str(), mode);
    return made;
  }
};

// Ends a block when it is full, and where the keys' first byte changes. Else
// seeking past a table's last event would read the snapshot that follows it.
class BlockPerKeySpace final : public rocksdb::FlushBlockPolicy {
 public:
  bool Update(const rocksdb::Slice& key, const rocksdb::Slice& value) override {
    const size_t added = key.size() + value.size();
    const bool ends =
        bytes_ > 0 && (key[0] != space_ || bytes_ + added > kBlockBytes);
    bytes_ = ends ? added : bytes_ + added;
    space_ = key[0];
    return ends;
  }

  struct Factory final : rocksdb::FlushBlockPolicyFactory {
    const char* Name() const override { return "BlockPerKeySpace"; }
    FlushBlockPolicy* NewFlushBlockPolicy(
        const rocksdb::BlockBasedTableOptions&,
        const rocksdb::BlockBuilder&) const override {
      return new BlockPerKeySpace;
    }
  };

 private:
  static constexpr size_t kBlockBytes = 16 << 10;

  size_t bytes_ = 0;
  char space_ = 0;
};

}  // namespace

rocksdb::Options RocksOptions() {
  // Never destroyed: RocksDB's threads may outlive static destructors.
  static rocksdb::Env* const environment =
      rocksdb::NewCompositeEnv(std::make_shared<PrivateFileSystem>()).release();
  rocksdb::Options options;
  options.env = environment;
  options.info_log = std::make_shared<SilentLogger>();
  options.compression = rocksdb::kLZ4Compression;
  rocksdb::BlockBasedTableOptions tables;
  tables.flush_block_policy_factory =
      std::make_shared<BlockPerKeySpace::Factory>();
  // A log is read from end to end, and a snapshot once.
  tables.no_block_cache = true;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(tables));
  options.write_buffer_size = kWriteBufferBytes;
  // Each close leaves a small table. Levelled compaction never merges tables
  // whose keys do not overlap, so they would pile up.
  options.compaction_style = rocksdb::kCompactionStyleUniversal;
  options.level0_file_num_compaction_trigger = 8;
  options.allow_concurrent_memtable_write = false;
  options.allow_fallocate = false;
  // A reader opens every file at once, so the writer may then delete them.
  options.max_open_files = -1;
  options.max_file_opening_threads = 1;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  // The default stops at the first damage and says nothing.
  options.wal_recovery_mode =
      rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  return options;
}

}  // namespace reckon
