#include "log/export_format.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "log/memory_log.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/random.h"

namespace reckon {
namespace {

using ::testing::HasSubstr;
using Code = absl::StatusCode;

// Every other event is a write.
MemoryLog LogOf(uint64_t events, size_t actor_bytes = 8) {
  MemoryLog log;
  for (uint64_t sequence = 1; sequence <= events; ++sequence) {
    proto::Event event;
    event.set_sequence(sequence);
    event.set_actor(absl::StrCat(StableHash(sequence, "actor"),
                                 std::string(actor_bytes, 'a')));
    if (sequence % 2 == 0) event.mutable_write();
    RECKON_CHECK(log.Append({&event, 1}).ok());
  }
  return log;
}

std::vector<std::string> EventsOf(const EventLog& log, uint64_t first = 1) {
  std::vector<std::string> events;
  EXPECT_EQ(log.Scan(first,
                     [&](const proto::Event& event) {
                       events.push_back(event.SerializeAsString());
                       return true;
                     }),
            absl::OkStatus());
  return events;
}

// Of opening the file and reading all of it.
absl::Status Outcome(const std::string& file) {
  RECKON_ASSIGN_OR_RETURN(const ExportedLogs logs, DecodeExport(file, "F"));
  return logs.log->Scan(1, [](const proto::Event&) { return true; });
}

void ExpectRefused(const std::string& file, Code code, const char* cause) {
  const absl::Status status = Outcome(file);
  EXPECT_EQ(status.code(), code) << cause;
  EXPECT_THAT(std::string(status.message()), HasSubstr(cause));
}

// An event that has only its sequence number, after its length.
std::string Bare(char sequence) { return {0, 0, 0, 2, 8, sequence}; }

std::string Events(uint64_t preceding, uint32_t count,
                   const std::string& content) {
  return ExportBlock(BlockKind::kEvents, preceding, count, content);
}

std::string FileOf(const std::string& blocks, uint64_t events) {
  return absl::StrCat(kExportHeading, blocks,
                      ExportBlock(BlockKind::kEnd, events, 0, ""));
}

TEST(Export, ReadsAsItsLogFromAnyEvent) {
  for (const uint64_t events : {0, 1, 20}) {
    const MemoryLog log = LogOf(events, /*actor_bytes=*/60'000);
    const std::string file = EncodeExport(log).value();
    EXPECT_LT(file.size(), 100 + 600 * events);
    const ExportedLogs exported = DecodeExport(file, "F").value();
    EXPECT_EQ(exported.log->head(), events);
    EXPECT_EQ(exported.fault_free, nullptr);
    for (uint64_t first = 0; first <= events + 1; ++first) {
      EXPECT_TRUE(EventsOf(*exported.log, first) == EventsOf(log, first))
          << first;
    }
  }
}

TEST(Export, CarriesTheFaultFreeRun) {
  const MemoryLog log = LogOf(3);
  const MemoryLog fault_free = LogOf(5, 1);
  const ExportedLogs exported =
      DecodeExport(EncodeExport(log, &fault_free).value(), "F").value();
  EXPECT_EQ(EventsOf(*exported.log), EventsOf(log));
  EXPECT_EQ(EventsOf(*exported.fault_free), EventsOf(fault_free));
  EXPECT_FALSE(exported.log->Append({}).ok());
}

// Written from docs/log-format.md, by another program.
TEST(Export, AFileOfFormatOneAlwaysOpens) {
  const std::string file = absl::StrCat(
      "reckon export\nformat 1\n",
      absl::HexStringToBytes(
          "650000000000000000000000020000001000000018789c63606060e36094"
          "62ca4d65606060e26002000822010a7d75915b7a00000000000000020000"
          "00000000000000000008789c030000000001bc4c6a65"));
  EXPECT_THAT(EventsOf(*DecodeExport(file, "F").value().log),
              testing::ElementsAre("\x08\x01\x1a\x02me", "\x08\x02"));
}

TEST(Export, EveryCutAndEveryChangedBitIsRefused) {
  const MemoryLog fault_free = LogOf(2);
  const std::string file = EncodeExport(LogOf(6), &fault_free).value();
  for (size_t size = kExportMagic.size(); size < file.size(); ++size) {
    ExpectRefused(file.substr(0, size), Code::kDataLoss, "it is truncated");
  }
  for (size_t bit = 0; bit < 8 * file.size(); ++bit) {
    std::string changed = file;
    changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ (1 << bit % 8));
    EXPECT_FALSE(DecodeExport(changed, "F").ok()) << bit;
  }
}

TEST(Export, DamageNamesTheLastGoodResourceVersion) {
  std::string file = EncodeExport(LogOf(12, 60'000)).value();
  file[file.size() - 50] ^= 1;
  ExpectRefused(file, Code::kDataLoss,
                "the exported log F is damaged: a block fails its checksum; "
                "the last good resourceVersion is 5 (event 10)");
}

// Gives how many events are salvaged, which must be the first of `log`.
size_t SalvagedEvents(const std::string& file, const EventLog& log) {
  const SalvagedLog salvaged = SalvageExport(file, "F");
  const std::vector<std::string> events = EventsOf(*salvaged.log);
  std::vector<std::string> written = EventsOf(log);
  written.resize(events.size());
  EXPECT_EQ(events, written);
  EXPECT_EQ(salvaged.end.sequence, events.size());
  EXPECT_TRUE(!salvaged.count_is_exact || events.size() == log.head());
  return events.size();
}

TEST(Export, SalvagesTheStartOfABlockThatIsCutShortOrEndsInZeros) {
  const MemoryLog log = LogOf(40);
  const std::string file = EncodeExport(log).value();
  std::set<size_t> counts;
  for (size_t size = kExportMagic.size(); size < file.size(); ++size) {
    std::string cut = file.substr(0, size);
    const size_t count = SalvagedEvents(cut, log);
    counts.insert(count);
    cut.resize(file.size());
    EXPECT_EQ(SalvagedEvents(cut, log), count) << size;
  }
  EXPECT_GT(counts.size(), 30);
  EXPECT_EQ(*counts.rbegin(), 40);
}

TEST(Export, NoChangedBitIsSalvagedAsAnotherHistory) {
  const MemoryLog log = LogOf(6);
  const MemoryLog fault_free = LogOf(9, 1);
  const std::string file = EncodeExport(log, &fault_free).value();
  size_t whole = 0;
  for (size_t bit = 0; bit < 8 * file.size(); ++bit) {
    std::string changed = file;
    changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ (1 << bit % 8));
    whole += SalvagedEvents(changed, log) == log.head();
  }
  EXPECT_GT(whole, 8 * file.size() / 2);
}

TEST(Export, NamesWhatElseAFileIs) {
  const std::string file = EncodeExport(LogOf(2)).value();
  ExpectRefused("", Code::kInvalidArgument, "it is empty");
  ExpectRefused("kind: Pod\n", Code::kInvalidArgument, "not a reckon log");
  ExpectRefused("PK\3\4...", Code::kInvalidArgument, "zip archive");
  ExpectRefused("reckon export\nformat 12\n", Code::kFailedPrecondition,
                "format 12, which is newer");
  ExpectRefused(absl::StrReplaceAll(file, {{"\n", "\r\n"}}), Code::kDataLoss,
                "line ends were converted");
  ExpectRefused(file + file, Code::kDataLoss, "other bytes follow its end");
}

TEST(Export, BlocksThatPassTheirChecksMustAlsoFit) {
  const std::string first = Events(0, 1, Bare(1));
  ASSERT_EQ(Outcome(FileOf(first + Events(1, 1, Bare(2)), 2)),
            absl::OkStatus());
  const std::pair<std::string, const char*> kCases[] = {
      {FileOf(first, 2), "its writer recorded 2"},
      {FileOf(first + Events(2, 1, Bare(3)), 2), "event 2 is missing"},
      {FileOf(first + first, 2), "event 2 is missing"},
      {FileOf(Events(0, 1, Bare(7)), 1), "event 1 cannot be decoded"},
      {FileOf(Events(0, 1, "\xff\xff\xff\xff"), 1), "cannot be decoded"},
      {FileOf(Events(0, 2, Bare(1) + "ab"), 2), "event 2 cannot be decoded"},
      {FileOf(Events(0, 1, Bare(1) + Bare(2)), 1), "more than its events"},
      {FileOf(Events(0, UINT32_MAX, Bare(1)), UINT32_MAX), "invalid size"},
      {FileOf(Events(0, 2, std::string(65 << 20, 0)), 2), "invalid size"},
      {FileOf(ExportBlock(BlockKind{'x'}, 0, 1, Bare(1)), 1), "unknown type"},
  };
  for (const auto& [file, cause] : kCases) {
    ExpectRefused(file, Code::kDataLoss, cause);
  }
}

TEST(Export, HoldsAnEventOfAnySizeBetweenOthers) {
  MemoryLog log = LogOf(1);
  for (const size_t bytes : {65 << 20, 1}) {
    proto::Event event;
    event.set_sequence(log.head() + 1);
    event.mutable_refusal()->set_message(std::string(bytes, 'a'));
    ASSERT_TRUE(log.Append({&event, 1}).ok());
  }
  const absl::StatusOr<ExportedLogs> read =
      DecodeExport(EncodeExport(log).value(), "F");
  ASSERT_TRUE(read.ok()) << read.status();
  EXPECT_TRUE(EventsOf(*read->log) == EventsOf(log));
}

}  // namespace
}  // namespace reckon
