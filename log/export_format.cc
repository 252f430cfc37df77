#include "log/export_format.h"

#include <zlib.h>

#include <algorithm>
#include <climits>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "log/big_endian.h"
#include "log/read_only_log.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/event_version.h"

namespace reckon {
namespace {

constexpr uint64_t kFormat = 1;

// A block ends once it is this full, so that any event is quick to reach.
constexpr size_t kUsualBlockBytes = 256 << 10;
// But for a block of one event, which may be as large as any in a log.
constexpr size_t kMaxBlockBytes = 64 << 20;
// Deflate can do no better, so a larger claim is false.
constexpr uint64_t kMaxExpansion = 1032;

constexpr size_t kShort = 4;
constexpr size_t kLong = 8;
constexpr size_t kBlockHeaderBytes = 1 + kLong + 3 * kShort;

const Bytef* ForZlib(absl::string_view bytes) {
  return reinterpret_cast<const Bytef*>(bytes.data());
}

uint64_t CheckOf(absl::string_view bytes) {
  return crc32_z(0, ForZlib(bytes), bytes.size());
}

struct Block {
  BlockKind kind = BlockKind::kEnd;
  uint64_t preceding = 0;
  uint64_t count = 0;
  uint64_t size = 0;  // Once inflated.
  absl::string_view packed;
};

// The errors of these functions are bare causes.

absl::StatusOr<Block> TakeBlock(absl::string_view& rest) {
  constexpr char kTruncated[] = "it is truncated";
  const absl::string_view start = rest;
  if (rest.size() < kBlockHeaderBytes) return absl::DataLossError(kTruncated);
  Block block;
  block.kind = static_cast<BlockKind>(TakeNumber(1, rest));
  block.preceding = TakeNumber(kLong, rest);
  block.count = TakeNumber(kShort, rest);
  block.size = TakeNumber(kShort, rest);
  const uint64_t packed = TakeNumber(kShort, rest);
  if (rest.size() < packed + kShort) return absl::DataLossError(kTruncated);
  block.packed = rest.substr(0, packed);
  rest.remove_prefix(packed);
  if (TakeNumber(kShort, rest) !=
      CheckOf(start.substr(0, kBlockHeaderBytes + packed))) {
    return absl::DataLossError("a block fails its checksum");
  }
  if (block.size > kMaxExpansion * packed ||
      (block.size > kMaxBlockBytes && block.count > 1) ||
      block.count * kShort > block.size ||
      (block.count == 0) != (block.kind == BlockKind::kEnd)) {
    return absl::DataLossError("a block has an invalid size");
  }
  return block;
}

// Visits the block's events from sequence `first`. Says whether to go on.
absl::StatusOr<bool> ScanBlock(
    const Block& block, uint64_t first,
    absl::FunctionRef<bool(const proto::Event&)> visit) {
  std::string content(block.size, '\0');
  uLongf size = content.size();
  if (uncompress(reinterpret_cast<Bytef*>(content.data()), &size,
                 ForZlib(block.packed), block.packed.size()) != Z_OK ||
      size != content.size()) {
    return absl::DataLossError("a block cannot be decompressed");
  }
  absl::string_view rest = content;
  proto::Event event;
  for (uint64_t sequence = block.preceding + 1;
       sequence <= block.preceding + block.count; ++sequence) {
    const uint64_t length =
        rest.size() < kShort ? UINT64_MAX : TakeNumber(kShort, rest);
    if (length > std::min<uint64_t>(rest.size(), INT_MAX) ||
        (sequence >= first &&
         (!event.ParseFromArray(rest.data(), static_cast<int>(length)) ||
          event.sequence() != sequence))) {
      return absl::DataLossError(
          absl::StrCat("event ", sequence, " cannot be decoded"));
    }
    rest.remove_prefix(length);
    if (sequence >= first && !visit(event)) return false;
  }
  if (rest.empty()) return true;
  return absl::DataLossError("a block holds more than its events");
}

class ExportedLog final : public ReadOnlyLog {
 public:
  ExportedLog(std::shared_ptr<const std::string> file, absl::string_view name)
      : file_(std::move(file)), name_(name) {}

  absl::Status Add(const Block& block) {
    if (block.preceding != head()) {
      return absl::DataLossError(
          absl::StrCat("event ", head() + 1, " is missing"));
    }
    blocks_.push_back(block);
    return absl::OkStatus();
  }

  absl::Status Damaged(const absl::Status& cause) const {
    return absl::DataLossError(absl::StrCat("the exported log ", name_,
                                            " is damaged: ", cause.message()));
  }

  uint64_t head() const override {
    return blocks_.empty() ? 0
                           : blocks_.back().preceding + blocks_.back().count;
  }

  absl::Status Scan(
      uint64_t first,
      absl::FunctionRef<bool(const proto::Event&)> visit) const override {
    for (auto block =
             std::partition_point(blocks_.begin(), blocks_.end(),
                                  [&](const Block& each) {
                                    return each.preceding + each.count < first;
                                  });
         block != blocks_.end(); ++block) {
      const absl::StatusOr<bool> go_on = ScanBlock(*block, first, visit);
      if (!go_on.ok()) return Damaged(go_on.status());
      if (!*go_on) break;
    }
    return absl::OkStatus();
  }

 private:
  std::shared_ptr<const std::string> file_;  // The blocks view it.
  std::string name_;
  std::vector<Block> blocks_;
};

absl::Status ReadBlocks(absl::string_view rest, ExportedLog& log,
                        ExportedLog& fault_free) {
  if (!absl::ConsumePrefix(&rest, kExportHeading)) {
    return absl::DataLossError(
        absl::StartsWith(kExportHeading, rest) ? "it is truncated"
        : rest[kExportMagic.size()] == '\r'
            ? "its line ends were converted, as if it were text"
            : "its header is malformed");
  }
  while (true) {
    RECKON_ASSIGN_OR_RETURN(const Block block, TakeBlock(rest));
    if (block.kind == BlockKind::kEvents) {
      RECKON_RETURN_IF_ERROR(log.Add(block));
    } else if (block.kind == BlockKind::kFaultFree) {
      RECKON_RETURN_IF_ERROR(fault_free.Add(block));
    } else if (block.kind != BlockKind::kEnd) {
      return absl::DataLossError("a block has an unknown type");
    } else if (block.preceding != log.head() + fault_free.head()) {
      return absl::DataLossError(
          absl::StrCat("it holds ", log.head() + fault_free.head(),
                       " events, but its writer recorded ", block.preceding));
    } else {
      return rest.empty() ? absl::OkStatus()
                          : absl::DataLossError("other bytes follow its end");
    }
  }
}

absl::Status CheckFormat(absl::string_view file, absl::string_view name) {
  if (!absl::ConsumePrefix(&file, kExportMagic)) {
    return absl::InvalidArgumentError(absl::StrCat(
        name, " is not a reckon log: ",
        file.empty() ? "it is empty"
        : absl::StartsWith(file, "PK\3\4")
            ? "it is a zip archive, so unpack it first"
            : "a log is a directory, or a file that \"reckon export\" wrote"));
  }
  uint64_t format = 0;
  if (absl::ConsumePrefix(&file, "\nformat ") &&
      absl::SimpleAtoi(file.substr(0, file.find('\n')), &format) &&
      format > kFormat) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the exported log ", name, " has format ", format,
        ", which is newer than this reckon's (", kFormat, "): upgrade reckon"));
  }
  return absl::OkStatus();
}

// What a block that fails its check still inflates to, if that can be trusted:
// either zlib's own sum holds, or the file just ends partway through it.
std::string InflateRemains(absl::string_view block) {
  // A loss of power can leave zeros in place of a file's end.
  const size_t filled = block.find_last_not_of('\0') + 1;
  if (filled <= kBlockHeaderBytes) return "";
  block = block.substr(0, filled);
  absl::string_view size_field = block.substr(kBlockHeaderBytes - kShort);
  const absl::string_view packed =
      block.substr(kBlockHeaderBytes, 2 * kMaxBlockBytes);
  const bool cut_short = TakeNumber(kShort, size_field) > packed.size();
  z_stream stream = {.next_in = const_cast<Bytef*>(ForZlib(packed)),
                     .avail_in = static_cast<uInt>(packed.size())};
  RECKON_CHECK(inflateInit(&stream) == Z_OK);
  std::string content;
  int result = Z_OK;
  while (result == Z_OK && content.size() < kMaxBlockBytes) {
    content.resize(stream.total_out + kUsualBlockBytes);
    stream.next_out = reinterpret_cast<Bytef*>(&content[stream.total_out]);
    stream.avail_out = kUsualBlockBytes;
    result = inflate(&stream, Z_NO_FLUSH);
    content.resize(stream.total_out);
  }
  inflateEnd(&stream);
  return result == Z_STREAM_END || (result == Z_BUF_ERROR && cut_short)
             ? content
             : "";
}

// A block of the whole events that `content` starts with, or nothing.
std::string RebuildBlock(absl::string_view content, uint64_t preceding) {
  uint32_t count = 0;
  size_t size = 0;
  proto::Event event;
  for (absl::string_view rest = content; rest.size() >= kShort; ++count) {
    const uint64_t length = TakeNumber(kShort, rest);
    if (length > std::min<uint64_t>(rest.size(), INT_MAX) ||
        !event.ParseFromArray(rest.data(), static_cast<int>(length)) ||
        event.sequence() != preceding + count + 1) {
      break;
    }
    rest.remove_prefix(length);
    size = content.size() - rest.size();
  }
  return count == 0 ? ""
                    : ExportBlock(BlockKind::kEvents, preceding, count,
                                  content.substr(0, size));
}

// Adds to `good` the blocks of `rest` that hold the log's first events, the
// last perhaps rebuilt. Notes what the file shows of how many events there
// were.
void CopyGoodBlocks(absl::string_view rest, std::string& good,
                    SalvagedLog& salvaged) {
  uint64_t events = 0;
  const auto any = [](const proto::Event&) { return true; };
  while (true) {
    const absl::string_view start = rest;
    const absl::StatusOr<Block> block = TakeBlock(rest);
    if (block.ok() && block->kind != BlockKind::kEvents) {
      salvaged.count_is_exact =
          block->preceding == (block->kind == BlockKind::kEnd ? events : 0);
      return;
    }
    if (!block.ok() || block->preceding != events ||
        !ScanBlock(*block, 1, any).ok()) {
      good += RebuildBlock(InflateRemains(start), events);
      return;
    }
    events += block->count;
    good.append(start.data(), start.size() - rest.size());
  }
}

absl::Status AppendBlocks(const EventLog& log, BlockKind kind,
                          std::string& file) {
  std::string content;
  uint64_t preceding = 0;
  uint32_t count = 0;
  const auto end_block = [&] {
    if (count == 0) return;
    file += ExportBlock(kind, preceding, count, content);
    preceding += std::exchange(count, 0);
    content.clear();
  };
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
    const size_t length = event.ByteSizeLong();
    if (content.size() + kShort + length > kMaxBlockBytes) end_block();
    AppendNumber(length, kShort, content);
    event.AppendToString(&content);
    ++count;
    if (content.size() >= kUsualBlockBytes) end_block();
    return true;
  }));
  end_block();
  return absl::OkStatus();
}

}  // namespace

std::string ExportBlock(BlockKind kind, uint64_t preceding, uint32_t count,
                        absl::string_view content) {
  uLongf size = compressBound(content.size());
  std::string packed(size, '\0');
  RECKON_CHECK(compress(reinterpret_cast<Bytef*>(packed.data()), &size,
                        ForZlib(content), content.size()) == Z_OK);
  std::string block(1, static_cast<char>(kind));
  AppendNumber(preceding, kLong, block);
  AppendNumber(count, kShort, block);
  AppendNumber(content.size(), kShort, block);
  AppendNumber(size, kShort, block);
  block.append(packed, 0, size);
  AppendNumber(CheckOf(block), kShort, block);
  return block;
}

absl::StatusOr<std::string> EncodeExport(const EventLog& log,
                                         const EventLog* fault_free) {
  std::string file(kExportHeading);
  uint64_t events = log.head();
  RECKON_RETURN_IF_ERROR(AppendBlocks(log, BlockKind::kEvents, file));
  if (fault_free != nullptr) {
    events += fault_free->head();
    RECKON_RETURN_IF_ERROR(
        AppendBlocks(*fault_free, BlockKind::kFaultFree, file));
  }
  file += ExportBlock(BlockKind::kEnd, events, 0, "");
  return file;
}

absl::StatusOr<ExportedLogs> DecodeExport(std::string bytes,
                                          absl::string_view name) {
  RECKON_RETURN_IF_ERROR(CheckFormat(bytes, name));
  const auto file = std::make_shared<const std::string>(std::move(bytes));
  auto log = std::make_unique<ExportedLog>(file, name);
  auto fault_free = std::make_unique<ExportedLog>(file, name);
  if (const absl::Status read = ReadBlocks(*file, *log, *fault_free);
      !read.ok()) {
    const Position good = SalvageExport(*file, name).end;
    return absl::DataLossError(absl::StrCat(
        log->Damaged(read).message(), "; the last good resourceVersion is ",
        good.resource_version, " (event ", good.sequence, ")"));
  }
  if (fault_free->head() == 0) fault_free.reset();
  return ExportedLogs{std::move(log), std::move(fault_free)};
}

SalvagedLog SalvageExport(absl::string_view bytes, absl::string_view name) {
  SalvagedLog salvaged;
  const auto good = std::make_shared<std::string>();
  CopyGoodBlocks(absl::ClippedSubstr(bytes, kExportHeading.size()), *good,
                 salvaged);
  auto log = std::make_unique<ExportedLog>(good, name);
  absl::string_view rest = *good;
  for (auto block = TakeBlock(rest); block.ok(); block = TakeBlock(rest)) {
    RECKON_CHECK(log->Add(*block).ok());
  }
  const auto count = [&](const proto::Event& event) {
    salvaged.end.resource_version =
        VersionAfter(event, salvaged.end.resource_version);
    return true;
  };
  RECKON_CHECK(log->Scan(1, count).ok());
  salvaged.known_events = salvaged.end.sequence = log->head();
  salvaged.log = std::move(log);
  return salvaged;
}

}  // namespace reckon
