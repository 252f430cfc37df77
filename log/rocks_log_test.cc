#include "log/rocks_log.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rocksdb/db.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "log/memory_log.h"
#include "model/event.pb.h"
#include "model/random.h"

namespace {

// What has reached the disk: each file's length when it was last synced.
struct {
  std::mutex mutex;
  std::map<std::filesystem::path, uintmax_t> synced;
  bool fails = false;
} disk;

}  // namespace

// Stands in for the C library's, in RocksDB too.
extern "C" int fdatasync(int descriptor) {
  const std::lock_guard lock(disk.mutex);
  if (disk.fails) {
    errno = ENOSPC;
    return -1;
  }
  const std::string link = absl::StrCat("/proc/self/fd/", descriptor);
  disk.synced[std::filesystem::read_symlink(link)] =
      std::filesystem::file_size(link);
  return static_cast<int>(syscall(SYS_fdatasync, descriptor));
}

namespace reckon {
namespace {

void SetDiskFails(bool fails) {
  const std::lock_guard lock(disk.mutex);
  disk.fails = fails;
}

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Code = absl::StatusCode;

// Appends events at once. Those with an even sequence number are writes.
absl::Status Append(EventLog& log, size_t count, size_t bytes = 100) {
  std::vector<proto::Event> events(count);
  for (size_t i = 0; i < count; ++i) {
    events[i].set_sequence(log.head() + 1 + i);
    Random random(events[i].sequence());
    std::string& actor = *events[i].mutable_actor();
    while (actor.size() < bytes) absl::StrAppend(&actor, random.Next());
    if (events[i].sequence() % 2 == 0) events[i].mutable_write();
  }
  return log.Append(events);
}

std::vector<std::string> Contents(const EventLog& log, uint64_t first = 1) {
  std::vector<std::string> contents;
  const absl::Status scanned = log.Scan(first, [&](const proto::Event& event) {
    contents.push_back(event.SerializeAsString());
    return true;
  });
  EXPECT_EQ(scanned, absl::OkStatus());
  const std::vector<Position> positions = log.ListSnapshots().value();
  for (const Position& at : positions) {
    contents.push_back(absl::StrCat(at.sequence, " ", at.resource_version, " ",
                                    log.ReadSnapshot(at).value()));
  }
  return contents;
}

auto Between(uint64_t least, uint64_t most) {
  return testing::AllOf(testing::Ge(least), testing::Le(most));
}

void Overwrite(const fs::path& file, size_t offset, const std::string& bytes) {
  std::fstream(file, std::ios::in | std::ios::out).seekp(offset) << bytes;
}

void Shorten(const fs::path& file, size_t bytes) {
  fs::resize_file(file, fs::file_size(file) - bytes);
}

class RocksLogTest : public testing::Test {
 protected:
  RocksLogTest() {
    fs::remove_all(scratch_);
    fs::create_directories(scratch_);
  }

  // Leaves a log of 1,000 events at path_, as a killed writer would or closed.
  void Make(bool closed) {
    const std::string live = scratch_ + "/live";
    const auto log = RocksLog::Create(live).value();
    while (log->head() < 1000) ASSERT_TRUE(Append(*log, 2).ok());
    if (closed) {
      ASSERT_TRUE(log->Close().ok());
    }
    fs::copy(live, path_, fs::copy_options::recursive);
  }

  fs::path File(absl::string_view part) const {
    for (const auto& entry : fs::directory_iterator(path_ + "/events")) {
      if (absl::StrContains(entry.path().filename().string(), part)) {
        return entry.path();
      }
    }
    ADD_FAILURE() << "no file like " << part;
    return {};
  }

  std::map<std::string, std::string> Files() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(scratch_)) {
      std::ostringstream bytes;
      if (entry.is_regular_file()) bytes << std::ifstream(entry.path()).rdbuf();
      files[entry.path()] = bytes.str();
    }
    return files;
  }

  // Changes the database behind the log's back. A null value deletes.
  void Tamper(char sequence, const char* value) const {
    rocksdb::DB* opened = nullptr;
    ASSERT_TRUE(rocksdb::DB::Open({}, path_ + "/events", &opened).ok());
    const std::unique_ptr<rocksdb::DB> database(opened);
    const std::string key = "e" + std::string(7, '\0') + sequence;
    ASSERT_TRUE(
        (value ? database->Put({}, key, value) : database->Delete({}, key))
            .ok());
  }

  // Neither a reader nor a writer gets in, and no byte changes.
  void ExpectRefused(Code code, const std::string& cause) const {
    const auto before = Files();
    for (const absl::Status& status :
         {RocksLog::OpenReadOnly(path_).status(),
          RocksLog::OpenOrCreate(path_).status()}) {
      EXPECT_EQ(status.code(), code) << status;
      EXPECT_THAT(status.ToString(), HasSubstr(path_));
      EXPECT_THAT(status.ToString(), testing::ContainsRegex(cause));
    }
    EXPECT_TRUE(Files() == before);
  }

  // It is refused, but its first `events` can be read, and no byte changes.
  SalvagedLog ExpectSalvaged(testing::Matcher<uint64_t> events) const {
    const auto before = Files();
    SalvagedLog salvaged = RocksLog::Salvage(path_).value();
    EXPECT_TRUE(Files() == before);
    const uint64_t head = salvaged.log->head();
    EXPECT_THAT(head, events);
    EXPECT_EQ(salvaged.end, (Position{head, head / 2}));
    MemoryLog written;
    EXPECT_TRUE(Append(written, head).ok());
    for (const uint64_t first : {uint64_t{1}, head / 2, head, head + 1}) {
      EXPECT_TRUE(Contents(*salvaged.log, first) == Contents(written, first));
    }
    ExpectRefused(Code::kDataLoss,
                  absl::StrCat("good resourceVersion is ", head / 2, " "));
    return salvaged;
  }

  // It opens with `events`, and can be carried on.
  void ExpectTorn(uint64_t events) const {
    EXPECT_EQ(RocksLog::OpenReadOnly(path_).value()->head(), events);
    auto log = RocksLog::Open(path_).value();
    EXPECT_EQ(log->head(), events);
    EXPECT_THAT(log->notice(), HasSubstr("torn"));
    EXPECT_TRUE(Append(*log, 1).ok());
    const std::string killed = scratch_ + "/killed";
    fs::copy(path_, killed, fs::copy_options::recursive);
    log.reset();
    for (const std::string& path : {path_, killed}) {
      EXPECT_EQ(Contents(*RocksLog::OpenReadOnly(path).value()).size(),
                events + 1);
    }
  }

  // Adds an append to the killed writer's log that HEAD has not heard of. Gives
  // where that starts in the write-ahead log.
  size_t MakeWithUnacknowledged(size_t bytes) {
    const std::string live = scratch_ + "/live";
    const auto log = RocksLog::Create(live).value();
    while (log->head() < 1000) EXPECT_TRUE(Append(*log, 2).ok());
    fs::copy(live, path_, fs::copy_options::recursive);
    const fs::path file = File(".log");
    const size_t start = fs::file_size(file);
    EXPECT_TRUE(Append(*log, 1, bytes).ok());
    fs::copy(live / fs::relative(file, path_), file,
             fs::copy_options::overwrite_existing);
    return start;
  }

  const std::string scratch_ = testing::TempDir() + "/rocks_log_test";
  const std::string path_ = scratch_ + "/log";
};

TEST_F(RocksLogTest, AgreesWithAMemoryLog) {
  Random random(7);
  MemoryLog model;
  auto log = RocksLog::Create(path_).value();
  for (int step = 0; step < 400; ++step) {
    const uint64_t choice = random.Below(40);
    if (choice == 0) {
      log.reset();
      log = RocksLog::Open(path_, {.sync = step % 2 == 0}).value();
      EXPECT_THAT(log->notice(), IsEmpty());
    } else if (choice < 3) {
      ASSERT_EQ(Contents(*RocksLog::OpenReadOnly(path_).value()),
                Contents(model));
    } else if (choice < 6) {
      const uint64_t sequence = random.Below(model.head() + 1);
      const std::string bytes = absl::StrCat(step);
      ASSERT_TRUE(log->PutSnapshot({sequence, sequence / 2}, bytes).ok());
      ASSERT_TRUE(model.PutSnapshot({sequence, sequence / 2}, bytes).ok());
    } else if (choice < 12) {
      const uint64_t first = random.Below(model.head() + 3);
      ASSERT_EQ(Contents(*log, first), Contents(model, first));
    } else {
      ASSERT_TRUE(Append(*log, choice % 4).ok());
      ASSERT_TRUE(Append(model, choice % 4).ok());
    }
    ASSERT_EQ(log->head(), model.head());
  }
  const std::string copy = scratch_ + "/copy";
  ASSERT_EQ(CopyToRocksLog(model, copy), absl::OkStatus());
  EXPECT_EQ(Contents(*RocksLog::OpenReadOnly(copy).value()), Contents(model));
  EXPECT_EQ(CopyToRocksLog(model, copy).code(), Code::kAlreadyExists);
}

TEST_F(RocksLogTest, ReadersBesideAWriterMissNothing) {
  const auto writer = RocksLog::Create(path_).value();
  std::atomic<uint64_t> acknowledged = 0;
  constexpr uint64_t kEvents = 1200;  // Enough bytes to flush and delete files.
  std::thread writing([&] {
    while (acknowledged < kEvents) {
      EXPECT_TRUE(Append(*writer, 2, 32 << 10).ok());
      acknowledged += 2;
    }
    EXPECT_TRUE(writer->Close().ok());
  });
  for (uint64_t least = 0; least < kEvents;) {
    least = acknowledged;
    const auto reader = RocksLog::OpenReadOnly(path_);
    EXPECT_EQ(reader.status(), absl::OkStatus());
    if (!reader.ok()) break;
    EXPECT_GE(Contents(**reader).size(), least);
    EXPECT_EQ((*reader)->head() % 2, 0);
    EXPECT_THAT((*reader)->notice(), IsEmpty());
  }
  writing.join();
}

TEST_F(RocksLogTest, ASecondWriterIsToldThatItIsInUse) {
  const auto first = RocksLog::Create(path_).value();
  EXPECT_THAT(RocksLog::Open(path_).status().ToString(), HasSubstr("in use"));
  EXPECT_TRUE(Append(*first, 1).ok());
  EXPECT_TRUE(first->Close().ok());
  EXPECT_EQ(RocksLog::Open(path_).value()->head(), 1);
}

TEST_F(RocksLogTest, ShortWritersDoNotPileUpFiles) {
  constexpr int kWriters = 50;
  for (int i = 0; i < kWriters; ++i) {
    ASSERT_TRUE(Append(*RocksLog::OpenOrCreate(path_).value(), 1).ok());
  }
  EXPECT_LT(Files().size(), kWriters);
  EXPECT_EQ(Contents(*RocksLog::OpenReadOnly(path_).value()).size(), kWriters);
}

TEST_F(RocksLogTest, AReaderChangesNothing) {
  EXPECT_EQ(RocksLog::OpenReadOnly(path_).status().code(), Code::kNotFound);
  EXPECT_FALSE(fs::exists(path_));
  Make(/*closed=*/false);
  const auto before = Files();
  EXPECT_FALSE(Append(*RocksLog::OpenReadOnly(path_).value(), 1).ok());
  EXPECT_TRUE(Files() == before);
}

TEST_F(RocksLogTest, FilesArePrivate) {
  ASSERT_TRUE(Append(*RocksLog::Create(path_).value(), 1).ok());
  for (const auto& entry : fs::recursive_directory_iterator(scratch_)) {
    EXPECT_EQ(static_cast<int>(entry.status().permissions()) & 077, 0) << entry;
  }
}

TEST_F(RocksLogTest, AKilledWriterLosesNothing) {
  Make(/*closed=*/false);
  auto log = RocksLog::Open(path_).value();
  EXPECT_EQ(log->head(), 1000);
  EXPECT_THAT(log->notice(), HasSubstr("nothing is lost"));
  log.reset();
  EXPECT_THAT(RocksLog::OpenReadOnly(path_).value()->notice(), IsEmpty());
}

TEST_F(RocksLogTest, OnlyASyncedLogSurvivesALossOfPower) {
  for (const bool sync : {true, false}) {
    const std::string live = absl::StrCat(scratch_, "/live", sync);
    const auto log = RocksLog::Create(live, {.sync = sync}).value();
    while (log->head() < 10) ASSERT_TRUE(Append(*log, 2).ok());
    fs::remove_all(path_);
    fs::copy(live, path_, fs::copy_options::recursive);
    const fs::path written = File(".log");
    fs::resize_file(
        written,
        disk.synced[fs::canonical(live) / "events" / written.filename()]);
    if (sync) {
      EXPECT_EQ(Contents(*RocksLog::Open(path_).value()), Contents(*log));
    } else {
      ExpectRefused(Code::kDataLoss, "truncated");
    }
  }
}

TEST_F(RocksLogTest, AnAppendThatFailedToSyncDoesNotComeBack) {
  const auto log = RocksLog::Create(path_, {.sync = true}).value();
  ASSERT_TRUE(Append(*log, 2).ok());
  SetDiskFails(true);
  for (int i = 0; i < 3; ++i) {
    EXPECT_THAT(Append(*log, 5).ToString(), HasSubstr("No space left"));
    EXPECT_EQ(Contents(*log).size(), 2);
  }
  SetDiskFails(false);
  EXPECT_EQ(log->Close(), absl::OkStatus());
  EXPECT_EQ(Contents(*RocksLog::Open(path_).value()).size(), 2);
}

TEST_F(RocksLogTest, ACreatorThatDiedAtOnceLeavesNoObstacle) {
  fs::create_directory(path_);
  std::ofstream(path_ + "/HEAD").close();
  EXPECT_EQ(RocksLog::OpenReadOnly(path_).status().code(), Code::kNotFound);
  EXPECT_TRUE(Append(*RocksLog::OpenOrCreate(path_).value(), 1).ok());
}

TEST_F(RocksLogTest, ATornAppendIsLeftOutWholeAndReported) {
  Make(/*closed=*/false);
  Shorten(File(".log"), 5);
  ExpectTorn(998);
}

TEST_F(RocksLogTest, AnAppendThatEndsInZerosIsTorn) {
  MakeWithUnacknowledged(100);
  Overwrite(File(".log"), fs::file_size(File(".log")) - 5, std::string(5, 0));
  ExpectTorn(1000);
}

TEST_F(RocksLogTest, AnAppendThatIsAllZerosIsTorn) {
  const size_t start = MakeWithUnacknowledged(100 << 10);
  Overwrite(File(".log"), start, std::string(200 << 10, 0));
  ExpectTorn(1000);
}

TEST_F(RocksLogTest, AnAppendWhoseFirstPageIsZerosIsTorn) {
  const size_t start = MakeWithUnacknowledged(100 << 10);
  Overwrite(File(".log"), start, std::string(4096, 0));
  ExpectTorn(1000);
}

TEST_F(RocksLogTest, AnAppendWithAPageOfZerosWithinIsTorn) {
  const size_t start = MakeWithUnacknowledged(100 << 10);
  Overwrite(File(".log"), start + (50 << 10), std::string(4096, 0));
  ExpectTorn(1000);
}

TEST_F(RocksLogTest, AChangedByteInTheLastAppendIsNoTear) {
  const size_t start = MakeWithUnacknowledged(100);
  Overwrite(File(".log"), start + 50, "x");
  ExpectSalvaged(1000);
}

TEST_F(RocksLogTest, ZerosOverAcknowledgedAppendsAreNoTear) {
  Make(/*closed=*/false);
  Overwrite(File(".log"), fs::file_size(File(".log")) - 4096,
            std::string(4096, 0));
  EXPECT_EQ(ExpectSalvaged(Between(950, 990)).known_events, 1000);
}

TEST_F(RocksLogTest, ZerosBeforeAnAppendAreNoTearEvenIfHeadLags) {
  const std::string live = scratch_ + "/live";
  const auto log = RocksLog::Create(live).value();
  ASSERT_TRUE(Append(*log, 2).ok());
  fs::copy(live, path_, fs::copy_options::recursive);
  const fs::path file = File(".log");
  const size_t start = fs::file_size(file);
  while (log->head() < 10) ASSERT_TRUE(Append(*log, 2).ok());
  fs::copy(live / fs::relative(file, path_), file,
           fs::copy_options::overwrite_existing);
  Overwrite(file, start, std::string(64, 0));
  EXPECT_EQ(ExpectSalvaged(2).known_events, 10);
}

TEST_F(RocksLogTest, SalvagesWhatPrecedesAChangedByteInATable) {
  Make(/*closed=*/true);
  Overwrite(File(".sst"), fs::file_size(File(".sst")) / 2, "oops");
  const SalvagedLog salvaged = ExpectSalvaged(Between(350, 520));
  EXPECT_EQ(salvaged.known_events, 1000);
  EXPECT_TRUE(salvaged.count_is_exact);
}

TEST_F(RocksLogTest, SalvagesAllWithoutHead) {
  Make(/*closed=*/true);
  fs::remove(path_ + "/HEAD");
  EXPECT_FALSE(ExpectSalvaged(1000).count_is_exact);
}

TEST_F(RocksLogTest, SalvagesAllWithoutTheFilesThatListTheOthers) {
  Make(/*closed=*/true);
  Overwrite(File("MANIFEST"), 10, "oops");
  EXPECT_TRUE(ExpectSalvaged(1000).count_is_exact);
  fs::remove(File("MANIFEST"));
  fs::remove(File("CURRENT"));
  fs::remove(path_ + "/HEAD");
  ExpectSalvaged(1000);
}

// As tar leaves it: the files are from different moments.
TEST_F(RocksLogTest, SalvagesACopyThatWasMadeAcrossAFlush) {
  const std::string live = scratch_ + "/live";
  ASSERT_TRUE(Append(*RocksLog::Create(live).value(), 100).ok());
  const auto log = RocksLog::Open(live).value();
  ASSERT_TRUE(Append(*log, 100).ok());
  fs::copy(live, path_, fs::copy_options::recursive);
  ASSERT_TRUE(Append(*log, 100).ok());
  ASSERT_TRUE(log->Close().ok());
  for (const fs::path& file : {File("MANIFEST"), fs::path(path_) / "HEAD"}) {
    fs::copy(live / fs::relative(file, path_), file,
             fs::copy_options::overwrite_existing);
  }
  EXPECT_EQ(ExpectSalvaged(200).known_events, 300);
}

TEST_F(RocksLogTest, SalvageBringsNoRefusedAppendBack) {
  const auto log = RocksLog::Create(path_, {.sync = true}).value();
  ASSERT_TRUE(Append(*log, 2).ok());
  SetDiskFails(true);
  ASSERT_FALSE(Append(*log, 5, /*bytes=*/1).ok());
  SetDiskFails(false);
  // Fewer than were refused, so that only their deletion hides the rest.
  ASSERT_TRUE(Append(*log, 2).ok());
  EXPECT_EQ(RocksLog::Salvage(path_).value().end.sequence, 4);
  ASSERT_TRUE(log->Close().ok());
  fs::remove(path_ + "/HEAD");
  EXPECT_EQ(ExpectSalvaged(4).known_events, 4);
}

TEST_F(RocksLogTest, RefusesADamagedWriteAheadLog) {
  Make(/*closed=*/false);
  Overwrite(File(".log"), fs::file_size(File(".log")) / 4, "oops");
  ExpectRefused(Code::kDataLoss,
                "last good resourceVersion is 12. .event 2...");
}

TEST_F(RocksLogTest, RefusesATruncatedWriteAheadLog) {
  Make(/*closed=*/false);
  Shorten(File(".log"), 1000);
  ExpectRefused(Code::kDataLoss,
                "truncated: it ends at event 99.*recorded 1000");
}

TEST_F(RocksLogTest, RefusesAMissingWriteAheadLog) {
  Make(/*closed=*/false);
  fs::remove(File(".log"));
  ExpectRefused(Code::kDataLoss, "truncated: it ends at event 0");
}

TEST_F(RocksLogTest, RefusesADamagedTable) {
  Make(/*closed=*/true);
  Overwrite(File(".sst"), fs::file_size(File(".sst")) / 2, "oops");
  ExpectRefused(Code::kDataLoss, "checksum.*last good resourceVersion is 2.. ");
}

TEST_F(RocksLogTest, AReaderOfALargeLogFindsDamageWhereItReads) {
  constexpr uint64_t kEvents = 100;
  {
    const auto log = RocksLog::Create(path_).value();
    ASSERT_TRUE(Append(*log, kEvents, 512 << 10).ok());
  }
  Overwrite(File(".sst"), fs::file_size(File(".sst")) / 2, "oops");
  const auto reader = RocksLog::OpenReadOnly(path_).value();
  EXPECT_EQ(Contents(*reader, kEvents - 1).size(), 2);
  const absl::Status scanned =
      reader->Scan(1, [](const proto::Event&) { return true; });
  EXPECT_EQ(scanned.code(), Code::kDataLoss);
  EXPECT_THAT(scanned.ToString(), HasSubstr("checksum"));
  EXPECT_THAT(RocksLog::Open(path_).status().ToString(),
              HasSubstr("the last good resourceVersion is 2"));
}

TEST_F(RocksLogTest, RefusesATruncatedOrMissingTable) {
  Make(/*closed=*/true);
  Shorten(File(".sst"), 100);
  ExpectRefused(Code::kDataLoss, "sst");
  fs::remove(File(".sst"));
  ExpectRefused(Code::kDataLoss, "sst");
}

TEST_F(RocksLogTest, WhatPrecedesAMissingTableIsStillGood) {
  Make(/*closed=*/true);
  const fs::path first = File(".sst");
  ASSERT_TRUE(Append(*RocksLog::Open(path_).value(), 2).ok());
  for (const auto& entry : fs::directory_iterator(first.parent_path())) {
    if (entry.path().extension() == ".sst" && entry != first) fs::remove(entry);
  }
  ExpectRefused(Code::kDataLoss, "sst.*last good resourceVersion is 500 ");
}

TEST_F(RocksLogTest, RefusesATruncatedManifestOrAMissingDatabase) {
  Make(/*closed=*/true);
  Shorten(File("MANIFEST"), 20);
  ExpectRefused(Code::kDataLoss, "damaged");
  fs::remove_all(path_ + "/events");
  ExpectRefused(Code::kDataLoss, "CURRENT");
}

TEST_F(RocksLogTest, RefusesADamagedOrMissingHead) {
  Make(/*closed=*/true);
  Overwrite(path_ + "/HEAD", 50, "7");
  ExpectRefused(Code::kDataLoss, "HEAD file fails its check.* is 500 ");
  fs::remove(path_ + "/HEAD");
  ExpectRefused(Code::kDataLoss, "HEAD file is missing");
}

TEST_F(RocksLogTest, RefusesANewerFormat) {
  Make(/*closed=*/true);
  Overwrite(path_ + "/HEAD", 0, "reckon log\nformat 2");
  ExpectRefused(Code::kFailedPrecondition, "format 2, which is newer");
}

TEST_F(RocksLogTest, RefusesWhatIsNoLog) {
  std::ofstream(path_) << "a file";
  ExpectRefused(Code::kInvalidArgument, "not a reckon log");
  fs::remove(path_);
  fs::create_directory(path_);
  std::ofstream(path_ + "/CURRENT") << "another database's";
  ExpectRefused(Code::kInvalidArgument, "not a reckon log");
  std::ofstream(path_ + "/HEAD") << "ref: refs/heads/main";
  ExpectRefused(Code::kInvalidArgument, "not a reckon log");
}

TEST_F(RocksLogTest, NamesAMissingOrUndecodableEvent) {
  Make(/*closed=*/true);
  const auto scan = [&] {
    return RocksLog::OpenReadOnly(path_).value()->Scan(
        1, [](const proto::Event&) { return true; });
  };
  Tamper(9, "\xff");
  EXPECT_THAT(scan().ToString(), HasSubstr("event 9 cannot be decoded"));
  Tamper(9, nullptr);
  EXPECT_THAT(scan().ToString(), HasSubstr("event 9 is missing"));
  EXPECT_THAT(RocksLog::Open(path_).status().ToString(),
              HasSubstr("9 is missing; the last good resourceVersion is 4 "));
}

}  // namespace
}  // namespace reckon
