#include "log/rocks_log.h"

#include <rocksdb/db.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "log/big_endian.h"
#include "log/log_directory.h"
#include "log/rocks_keys.h"
#include "log/rocks_options.h"
#include "log/rocks_salvage.h"
#include "model/base/check.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

using Access = LogDirectory::Access;
using Database = std::unique_ptr<rocksdb::DB>;
using Iterator = std::unique_ptr<rocksdb::Iterator>;
using rocksdb::WALRecoveryMode;

// It stops at any bad record in silence, so it is only for a file that is known
// to be good up to its torn end.
constexpr auto kUpToTheTear = WALRecoveryMode::kPointInTimeRecovery;

// A read of HEAD can catch a live writer halfway through rewriting it.
constexpr int kRetriesBesideWriter = 5;

// A reader of a larger log checks only the blocks that it reads, so that it
// opens in a time that does not grow with the history.
constexpr uint64_t kMostToCheckAhead = 32 << 20;

Iterator NewIterator(rocksdb::DB& database,
                     const rocksdb::Slice* end = nullptr) {
  rocksdb::ReadOptions options;
  options.iterate_upper_bound = end;
  options.fill_cache = false;
  return Iterator(database.NewIterator(options));
}

// The errors of these functions are bare causes, for Impl::Damaged.

absl::StatusOr<Database> OpenToRead(const std::string& path,
                                    WALRecoveryMode mode) {
  rocksdb::Options options = RocksOptions();
  options.wal_recovery_mode = mode;
  rocksdb::DB* database = nullptr;
  RECKON_RETURN_IF_ERROR(
      AsCause(rocksdb::DB::OpenForReadOnly(options, path, &database)));
  return Database(database);
}

uint64_t TableBytes(rocksdb::DB& database) {
  uint64_t bytes = 0;
  database.GetIntProperty(rocksdb::DB::Properties::kLiveSstFilesSize, &bytes);
  return bytes;
}

// An append whose sync failed was refused, and yet may be there in full.
rocksdb::Status DropEventsAfter(uint64_t head, rocksdb::DB& database) {
  rocksdb::WriteBatch batch;
  const Iterator cursor = NewIterator(database);
  for (cursor->Seek(KeyOf(kEventKey, head + 1)); IsIn(kEventKey, *cursor);
       cursor->Next()) {
    RECKON_CHECK(batch.Delete(cursor->key()).ok());
  }
  if (batch.Count() == 0) return cursor->status();
  rocksdb::WriteOptions options;
  options.sync = true;
  return database.Write(options, &batch);
}

}  // namespace

struct RocksLog::Impl {
  explicit Impl(const std::string& path) : directory(path) {}

  static Opened Open(const std::string& path, Access access,
                     RocksLogOptions options);
  absl::Status Check(bool to_write);
  absl::Status CheckEvents(const HeadRecord& recorded, bool to_write);
  absl::Status StartWriting();
  void Stall(const absl::Status& failure);
  absl::Status Resume();
  absl::Status Write(rocksdb::WriteBatch& batch);
  void DeleteObsoleteFiles();
  absl::Status Damaged(const absl::Status& cause) const;
  absl::Status CannotWrite(absl::string_view cause) const;

  LogDirectory directory;
  Database database;
  rocksdb::WriteOptions write_options;
  bool writable = false;
  // Whether the write-ahead log ends in part of an append.
  bool torn = false;
  // Why the last write failed, until one can be made again.
  absl::Status stalled;
  absl::Time next_resume = absl::InfinitePast();
  uint64_t head = 0;
  size_t bytes_since_deletion = 0;
  std::string notice;
  // Kept for their memory.
  rocksdb::WriteBatch appended;
  std::string encoded;
};

RocksLog::Opened RocksLog::Impl::Open(const std::string& path, Access access,
                                      RocksLogOptions options) {
  auto impl = std::make_unique<Impl>(path);
  impl->write_options.sync = options.sync;
  const bool to_write = access != Access::kRead;
  absl::Status checked = impl->directory.Enter(access);
  if (checked.ok()) checked = impl->Check(to_write);
  int retries = impl->directory.has_other_writer() ? kRetriesBesideWriter : 0;
  while (absl::IsDataLoss(checked) && retries-- > 0) {
    checked = impl->Check(to_write);
  }
  if (absl::IsDataLoss(checked)) {
    const Position good = SalvageDatabase(impl->directory.database_path()).end;
    return absl::DataLossError(absl::StrCat(
        impl->Damaged(checked).message(), "; the last good resourceVersion is ",
        good.resource_version, " (event ", good.sequence, ")"));
  }
  RECKON_RETURN_IF_ERROR(checked);
  if (to_write) {
    impl->database.reset();
    RECKON_RETURN_IF_ERROR(impl->StartWriting());
  }
  impl->directory.LeaveGate();
  return std::unique_ptr<RocksLog>(new RocksLog(std::move(impl)));
}

// Opens the database read-only, since opening to write makes a loss permanent.
absl::Status RocksLog::Impl::Check(bool to_write) {
  RECKON_ASSIGN_OR_RETURN(const HeadRecord recorded, directory.ReadHead());
  const std::string current = directory.database_path() + "/CURRENT";
  if (recorded.closed || recorded.events > 0 ||
      access(current.c_str(), F_OK) == 0) {
    return CheckEvents(recorded, to_write);
  }
  // It is new, or its creator died before making the database.
  if (to_write) return absl::OkStatus();
  return absl::NotFoundError(
      absl::StrCat("the log ", directory.path(), " was never written"));
}

absl::Status RocksLog::Impl::CheckEvents(const HeadRecord& recorded,
                                         bool to_write) {
  const std::string path = directory.database_path();
  const bool live = directory.has_other_writer();
  const bool abandoned = !recorded.closed && !live;
  const LoggedEvents logged =
      abandoned ? ReadWriteAheadLogs(path) : LoggedEvents();
  if (logged.condition == WalCondition::kDamaged) {
    return absl::DataLossError(
        "a record of its write-ahead log fails its checksum");
  }
  torn = logged.condition == WalCondition::kTorn;
  RECKON_ASSIGN_OR_RETURN(
      database,
      OpenToRead(path, live   ? WALRecoveryMode::kTolerateCorruptedTailRecords
                       : torn ? kUpToTheTear
                              : WALRecoveryMode::kAbsoluteConsistency));
  if (to_write || abandoned || TableBytes(*database) <= kMostToCheckAhead)
    RECKON_RETURN_IF_ERROR(AsCause(database->VerifyChecksum()));
  RECKON_ASSIGN_OR_RETURN(head, FindHead(*NewIterator(*database)));

  if (head < (abandoned ? recorded.settled : recorded.events) ||
      (recorded.closed && head > recorded.events)) {
    return absl::DataLossError(absl::StrCat(
        head < recorded.events ? "it is truncated: " : "", "it ends at event ",
        head, ", but its writer recorded ", recorded.events));
  }
  if (head < logged.last()) {
    return absl::DataLossError(absl::StrCat("event ", head + 1, " is missing"));
  }
  if (to_write || abandoned) {
    RECKON_RETURN_IF_ERROR(
        Walk(*NewIterator(*database), 1, head, std::nullopt));
  }
  if (abandoned) {
    notice = absl::StrCat("the log ", directory.path(),
                          " was not closed by its last writer; ");
    absl::StrAppend(&notice,
                    torn || head < recorded.events
                        ? "its last append is torn and left out, so it ends at "
                        : "nothing is lost, and it ends at ",
                    "event ", head);
  }
  return absl::OkStatus();
}

absl::Status RocksLog::Impl::StartWriting() {
  if (!directory.is_new()) {
    RECKON_RETURN_IF_ERROR(
        directory.WriteHead({.events = head, .settled = head}, /*sync=*/true));
  }
  rocksdb::Options options = RocksOptions();
  options.create_if_missing = head == 0;
  if (std::exchange(torn, false)) options.wal_recovery_mode = kUpToTheTear;
  rocksdb::DB* opened = nullptr;
  rocksdb::Status status =
      rocksdb::DB::Open(options, directory.database_path(), &opened);
  Database writer(opened);
  if (status.ok() && !stalled.ok()) status = DropEventsAfter(head, *writer);
  if (!status.ok()) return CannotWrite(status.ToString());
  if (write_options.sync) RECKON_RETURN_IF_ERROR(directory.SyncNames());
  database = std::move(writer);
  // A file deleted while a reader opens would leave a hole in what it reads.
  database->DisableFileDeletions().PermitUncheckedError();
  writable = true;
  return absl::OkStatus();
}

// After one failure RocksDB refuses every write, so it is opened afresh, as
// after a crash. Until that succeeds, a reader takes its place.
void RocksLog::Impl::Stall(const absl::Status& failure) {
  absl::StatusOr<Database> reader =
      OpenToRead(directory.database_path(),
                 WALRecoveryMode::kTolerateCorruptedTailRecords);
  if (!reader.ok()) return;  // The next write fails too, and tries again.
  database = *std::move(reader);
  stalled = failure;
}

absl::Status RocksLog::Impl::Resume() {
  const absl::Time start = absl::Now();
  if (start < next_resume || !directory.TryGate()) return stalled;
  stalled = StartWriting();
  directory.LeaveGate();
  // A disk that stays full leaves most of the time to the reads.
  next_resume = start + 5 * (absl::Now() - start);
  return stalled;
}

absl::Status RocksLog::Impl::Write(rocksdb::WriteBatch& batch) {
  if (!writable) return CannotWrite("it is not open for writing");
  if (!stalled.ok()) RECKON_RETURN_IF_ERROR(Resume());
  const rocksdb::Status status = database->Write(write_options, &batch);
  if (!status.ok()) {
    absl::Status failure = CannotWrite(status.ToString());
    Stall(failure);
    return failure;
  }
  bytes_since_deletion += batch.GetDataSize();
  if (bytes_since_deletion > kWriteBufferBytes) DeleteObsoleteFiles();
  return absl::OkStatus();
}

// Never waits for a reader: the files can go next time.
void RocksLog::Impl::DeleteObsoleteFiles() {
  if (!directory.TryGate()) return;
  database->EnableFileDeletions(/*force=*/true).PermitUncheckedError();
  database->DisableFileDeletions().PermitUncheckedError();
  directory.LeaveGate();
  bytes_since_deletion = 0;
}

absl::Status RocksLog::Impl::Damaged(const absl::Status& cause) const {
  return absl::DataLossError(absl::StrCat("the log ", directory.path(),
                                          " is damaged: ", cause.message()));
}

absl::Status RocksLog::Impl::CannotWrite(absl::string_view cause) const {
  return absl::UnavailableError(
      absl::StrCat("cannot write to the log ", directory.path(), ": ", cause));
}

RocksLog::RocksLog(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

RocksLog::~RocksLog() { Close().IgnoreError(); }

RocksLog::Opened RocksLog::Create(const std::string& path,
                                  RocksLogOptions options) {
  return Impl::Open(path, Access::kCreate, options);
}

RocksLog::Opened RocksLog::Open(const std::string& path,
                                RocksLogOptions options) {
  return Impl::Open(path, Access::kWrite, options);
}

RocksLog::Opened RocksLog::OpenOrCreate(const std::string& path,
                                        RocksLogOptions options) {
  return Impl::Open(path, Access::kWriteOrCreate, options);
}

RocksLog::Opened RocksLog::OpenReadOnly(const std::string& path) {
  return Impl::Open(path, Access::kRead, {});
}

absl::StatusOr<SalvagedLog> RocksLog::Salvage(const std::string& path) {
  LogDirectory directory(path);
  const absl::Status entered = directory.Enter(Access::kRead);
  const absl::StatusOr<HeadRecord> recorded =
      entered.ok() ? directory.ReadHead() : entered;
  if (!recorded.ok() && !absl::IsDataLoss(recorded.status()))
    return recorded.status();
  SalvagedLog salvaged = SalvageDatabase(directory.database_path());
  if (recorded.ok() && recorded->events >= salvaged.known_events) {
    salvaged.known_events = recorded->events;
    salvaged.count_is_exact = recorded->closed;
  }
  return salvaged;
}

absl::Status RocksLog::Close() {
  impl_->next_resume = absl::InfinitePast();
  absl::Status closed;
  if (impl_->writable && !impl_->stalled.ok()) closed = impl_->Resume();
  if (std::exchange(impl_->writable, false) && closed.ok()) {
    rocksdb::Status status = impl_->database->Flush({});
    if (status.ok()) {
      impl_->DeleteObsoleteFiles();
      status = impl_->database->Close();
    }
    const HeadRecord record{
        .closed = true, .events = head(), .settled = head()};
    closed = status.ok() ? impl_->directory.WriteHead(record, /*sync=*/true)
                         : impl_->CannotWrite(status.ToString());
    if (closed.ok() && impl_->directory.is_new()) {
      closed = impl_->directory.SyncNames();
    }
  }
  impl_->database.reset();
  impl_->directory.Release();
  return closed;
}

const std::string& RocksLog::notice() const { return impl_->notice; }

uint64_t RocksLog::head() const { return impl_->head; }

absl::Status RocksLog::Append(absl::Span<const proto::Event> events) {
  if (events.empty()) return absl::OkStatus();
  rocksdb::WriteBatch& batch = impl_->appended;
  batch.Clear();
  HeadRecord record{.events = head(), .settled = head()};
  for (const proto::Event& event : events) {
    RECKON_CHECK(event.sequence() == ++record.events);
    RECKON_CHECK(event.SerializeToString(&impl_->encoded));
    RECKON_CHECK(
        batch.Put(KeyOf(kEventKey, record.events), impl_->encoded).ok());
  }
  RECKON_RETURN_IF_ERROR(impl_->Write(batch));
  impl_->head = record.events;
  // The events are in. A HEAD that lags only makes the next check weaker.
  impl_->directory.WriteHead(record, /*sync=*/false).IgnoreError();
  return absl::OkStatus();
}

absl::Status RocksLog::Scan(
    uint64_t first, absl::FunctionRef<bool(const proto::Event&)> visit) const {
  RECKON_CHECK(impl_->database != nullptr);
  const absl::Status walked = Walk(*NewIterator(*impl_->database),
                                   std::max<uint64_t>(first, 1), head(), visit);
  return walked.ok() ? walked : impl_->Damaged(walked);
}

absl::Status RocksLog::PutSnapshot(Position position, absl::string_view bytes) {
  RECKON_CHECK(position.sequence <= head());
  std::string listed = KeyOf(kPositionKey, position.sequence);
  AppendNumber(position.resource_version, kNumberBytes, listed);
  rocksdb::WriteBatch batch;
  rocksdb::Status status = batch.Put(KeyOf(kSnapshotKey, position.sequence),
                                     {bytes.data(), bytes.size()});
  if (status.ok()) status = batch.Put(listed, "");
  return status.ok() ? impl_->Write(batch)
                     : impl_->CannotWrite(status.ToString());
}

absl::StatusOr<std::vector<Position>> RocksLog::ListSnapshots() const {
  RECKON_CHECK(impl_->database != nullptr);
  std::vector<Position> positions;
  // Stepping past the list, onto a snapshot, would read all of that.
  constexpr char kNextSpace = kPositionKey + 1;
  const rocksdb::Slice end(&kNextSpace, 1);
  const Iterator cursor = NewIterator(*impl_->database, &end);
  for (cursor->Seek({&kPositionKey, 1}); IsIn(kPositionKey, *cursor);
       cursor->Next()) {
    const Position position{NumberAt(cursor->key(), 1),
                            NumberAt(cursor->key(), 9)};
    if (position.sequence <= head()) positions.push_back(position);
  }
  if (!cursor->status().ok()) return impl_->Damaged(AsCause(cursor->status()));
  return positions;
}

absl::StatusOr<std::string> RocksLog::ReadSnapshot(Position position) const {
  RECKON_CHECK(impl_->database != nullptr);
  std::string bytes;
  const rocksdb::Status status =
      impl_->database->Get({}, KeyOf(kSnapshotKey, position.sequence), &bytes);
  if (status.IsNotFound()) {
    return absl::NotFoundError(
        absl::StrCat("no snapshot at event ", position.sequence));
  }
  if (!status.ok()) return impl_->Damaged(AsCause(status));
  return bytes;
}

absl::Status CopyToRocksLog(const EventLog& source, const std::string& path,
                            const std::function<bool()>& cancelled) {
  constexpr size_t kEventsPerAppend = 256;
  RECKON_ASSIGN_OR_RETURN(const auto copy, RocksLog::Create(path));
  std::vector<proto::Event> pending;
  absl::Status appended;
  RECKON_RETURN_IF_ERROR(source.Scan(1, [&](const proto::Event& event) {
    pending.push_back(event);
    if (pending.size() == kEventsPerAppend) {
      appended = cancelled && cancelled()
                     ? absl::CancelledError("interrupted")
                     : copy->Append(std::exchange(pending, {}));
    }
    return appended.ok();
  }));
  RECKON_RETURN_IF_ERROR(appended);
  RECKON_RETURN_IF_ERROR(copy->Append(pending));
  RECKON_ASSIGN_OR_RETURN(const auto positions, source.ListSnapshots());
  for (const Position& position : positions) {
    RECKON_ASSIGN_OR_RETURN(const auto bytes, source.ReadSnapshot(position));
    RECKON_RETURN_IF_ERROR(copy->PutSnapshot(position, bytes));
  }
  return copy->Close();
}

}  // namespace reckon
