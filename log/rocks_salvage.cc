#include "log/rocks_salvage.h"

#include <rocksdb/options.h>
#include <rocksdb/perf_context.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/table_properties.h>
#include <rocksdb/write_batch.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "log/read_only_log.h"
#include "log/rocks_keys.h"
#include "log/rocks_options.h"
#include "log/table_blocks.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/event_version.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;
using Visitor = absl::FunctionRef<bool(const proto::Event&)>;

// By their numbers, so the oldest first.
std::map<uint64_t, fs::path> FilesOf(const std::string& directory,
                                     const char* extension) {
  std::map<uint64_t, fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end;
       !error && entry != end; entry.increment(error)) {
    if (uint64_t number = 0;
        entry->path().extension() == extension &&
        absl::SimpleAtoi(entry->path().stem().native(), &number)) {
      files[number] = entry->path();
    }
  }
  return files;
}

std::string ContentsOf(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

bool IsEvent(const rocksdb::Slice& key) {
  return key.size() == 1 + kNumberBytes && key[0] == kEventKey;
}

// Without its index. Events have the first keys of a table.
LoggedEvents ReadTableFromStart(const fs::path& path) {
  LoggedEvents logged;
  WalkTable(ContentsOf(path), [&](absl::string_view bytes,
                                  std::optional<absl::string_view> value) {
    const rocksdb::Slice key(bytes.data(), bytes.size());
    if (!IsEvent(key)) return false;
    const uint64_t sequence = NumberAt(key, 1);
    if (logged.events.contains(sequence) || logged.deleted.contains(sequence)) {
      return true;
    }
    if (value) {
      logged.events[sequence] = std::string(*value);
    } else {
      logged.deleted.insert(sequence);
    }
    return true;
  });
  return logged;
}

class BatchReader final : public rocksdb::WriteBatch::Handler {
 public:
  explicit BatchReader(LoggedEvents& logged) : logged_(logged) {}

  void Put(const rocksdb::Slice& key, const rocksdb::Slice& value) override {
    if (IsEvent(key)) logged_.events[NumberAt(key, 1)] = value.ToString();
  }
  void Delete(const rocksdb::Slice& key) override {
    if (!IsEvent(key)) return;
    logged_.events.erase(NumberAt(key, 1));
    logged_.deleted.insert(NumberAt(key, 1));
  }

 private:
  LoggedEvents& logged_;
};

// A table, or the write-ahead logs.
class Source {
 public:
  virtual ~Source() = default;

  // Its first event from `sequence` on; UINT64_MAX if none can be read.
  virtual uint64_t FirstFrom(uint64_t sequence) = 0;
  // Its last event; 0 if that cannot be read.
  virtual uint64_t Last() = 0;
  // Whether it says that an older source's event is void.
  virtual bool Deletes(uint64_t sequence) = 0;
  // Fails at the first of these events that is damaged or missing.
  virtual absl::Status Scan(uint64_t first, uint64_t last, Visitor visit) = 0;
};

class Table final : public Source {
 public:
  // False if its footer or index is damaged, or it is cut short.
  bool Open(const fs::path& path) { return reader_.Open(path).ok(); }

  uint64_t FirstFrom(uint64_t sequence) override {
    const auto cursor = NewCursor();
    cursor->Seek(KeyOf(kEventKey, sequence));
    return IsIn(kEventKey, *cursor) ? NumberAt(cursor->key(), 1) : UINT64_MAX;
  }
  uint64_t Last() override { return FindHead(*NewCursor()).value_or(0); }
  bool Deletes(uint64_t sequence) override {
    if (reader_.GetTableProperties()->num_deletions == 0) return false;
    // A cursor hides deletions, but counts those that it steps over.
    const std::string next = KeyOf(kEventKey, sequence + 1);
    const rocksdb::Slice end(next);
    rocksdb::ReadOptions options;
    options.iterate_upper_bound = &end;
    const uint64_t& skipped =
        rocksdb::get_perf_context()->internal_delete_skipped_count;
    const uint64_t before = skipped;
    NewCursor(options)->Seek(KeyOf(kEventKey, sequence));
    return skipped > before;
  }
  absl::Status Scan(uint64_t first, uint64_t last, Visitor visit) override {
    return Walk(*NewCursor(), first, last, visit);
  }

 private:
  std::unique_ptr<rocksdb::Iterator> NewCursor(
      const rocksdb::ReadOptions& options = {}) {
    return std::unique_ptr<rocksdb::Iterator>(reader_.NewIterator(options));
  }

  rocksdb::SstFileReader reader_{RocksOptions()};
};

class InMemory final : public Source {
 public:
  explicit InMemory(LoggedEvents logged) : logged_(std::move(logged)) {}

  uint64_t FirstFrom(uint64_t sequence) override {
    const auto found = logged_.events.lower_bound(sequence);
    return found == logged_.events.end() ? UINT64_MAX : found->first;
  }
  uint64_t Last() override { return logged_.last(); }
  bool Deletes(uint64_t sequence) override {
    return logged_.deleted.contains(sequence);
  }
  absl::Status Scan(uint64_t first, uint64_t last, Visitor visit) override {
    proto::Event event;
    for (uint64_t sequence = first; sequence <= last; ++sequence) {
      const auto found = logged_.events.find(sequence);
      if (found == logged_.events.end() ||
          !event.ParseFromString(found->second) ||
          event.sequence() != sequence) {
        return absl::DataLossError(
            absl::StrCat("event ", sequence, " is missing"));
      }
      if (!visit(event)) break;
    }
    return absl::OkStatus();
  }

 private:
  const LoggedEvents logged_;
};

// Runs of events from several sources, end to end.
class JoinedLog final : public ReadOnlyLog {
 public:
  // The newest source comes first.
  explicit JoinedLog(std::vector<std::unique_ptr<Source>> sources)
      : sources_(std::move(sources)) {
    while (Extend()) {
    }
  }

  Position end() const { return end_; }

  // The last event in any source, even past a gap.
  uint64_t LastSeen() const {
    uint64_t seen = head();
    for (const std::unique_ptr<Source>& source : sources_) {
      uint64_t last = source->Last();
      while (last > seen && IsVoid(*source, last)) --last;
      seen = std::max(seen, last);
    }
    return seen;
  }

  uint64_t head() const override { return end_.sequence; }

  absl::Status Scan(uint64_t first, Visitor visit) const override {
    bool goes_on = true;
    for (const Run& run : runs_) {
      if (run.last < first || !goes_on) continue;
      RECKON_RETURN_IF_ERROR(run.source->Scan(
          std::max(first, run.first), run.last,
          [&](const proto::Event& event) { return goes_on = visit(event); }));
    }
    return absl::OkStatus();
  }

 private:
  struct Run {
    Source* source;
    uint64_t first;
    uint64_t last;
  };

  bool IsVoid(const Source& source, uint64_t sequence) const {
    for (auto newer = sources_.begin(); newer->get() != &source; ++newer) {
      if ((*newer)->Deletes(sequence)) return true;
    }
    return false;
  }

  // Adds a run from the newest source that has the next event. It ends where a
  // newer source takes over, since an append whose sync failed was refused, and
  // its numbers were used again.
  bool Extend() {
    const uint64_t next = head() + 1;
    uint64_t limit = UINT64_MAX - 1;
    for (const std::unique_ptr<Source>& source : sources_) {
      const uint64_t first = source->FirstFrom(next);
      if (first > next) {
        limit = std::min(limit, first - 1);
        continue;
      }
      const auto count = [&](const proto::Event& event) {
        if (IsVoid(*source, event.sequence())) return false;
        end_.sequence = event.sequence();
        end_.resource_version = VersionAfter(event, end_.resource_version);
        return true;
      };
      source->Scan(next, limit, count).IgnoreError();
      if (head() < next) continue;
      runs_.push_back({source.get(), next, head()});
      return true;
    }
    return false;
  }

  std::vector<std::unique_ptr<Source>> sources_;
  std::vector<Run> runs_;
  Position end_;
};

}  // namespace

LoggedEvents ReadWriteAheadLogs(const std::string& database_path) {
  LoggedEvents logged;
  BatchReader reader(logged);
  for (const auto& [number, path] : FilesOf(database_path, ".log")) {
    WriteAheadLog log = ParseWriteAheadLog(ContentsOf(path));
    logged.condition = std::max(logged.condition, log.condition);
    for (std::string& record : log.records) {
      if (!rocksdb::WriteBatch(std::move(record)).Iterate(&reader).ok()) {
        logged.condition = WalCondition::kDamaged;
      }
    }
  }
  return logged;
}

SalvagedLog SalvageDatabase(const std::string& database_path) {
  std::vector<std::unique_ptr<Source>> sources;
  for (const auto& [number, path] : FilesOf(database_path, ".sst")) {
    auto table = std::make_unique<Table>();
    if (table->Open(path)) {
      sources.push_back(std::move(table));
    } else {
      sources.push_back(std::make_unique<InMemory>(ReadTableFromStart(path)));
    }
  }
  sources.push_back(
      std::make_unique<InMemory>(ReadWriteAheadLogs(database_path)));
  std::reverse(sources.begin(), sources.end());
  auto log = std::make_unique<JoinedLog>(std::move(sources));
  const Position end = log->end();
  const uint64_t seen = log->LastSeen();
  return {std::move(log), end, seen};
}

}  // namespace reckon
