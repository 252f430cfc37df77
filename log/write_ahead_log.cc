#include "log/write_ahead_log.h"

#include <algorithm>
#include <boost/crc.hpp>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/match.h"

namespace reckon {
namespace {

// A record is stored as fragments, none of which crosses the end of a block.
// Each has a header: a checksum (4 bytes), a length (2) and a type (1).
constexpr size_t kBlockBytes = 32 << 10;
constexpr size_t kHeaderBytes = 7;
enum Type : char { kFull = 1, kFirst, kMiddle, kLast };

// More than the numbers in a record ever put side by side.
constexpr size_t kZerosOfAHole = 16;

struct Fragment {
  bool starts() const { return type == kFull || type == kFirst; }
  bool ends() const { return type == kFull || type == kLast; }

  char type = 0;
  absl::string_view payload;
};

uint32_t LittleEndian(absl::string_view bytes) {
  uint32_t number = 0;
  for (size_t i = bytes.size(); i-- > 0;) {
    number = number << 8 | static_cast<unsigned char>(bytes[i]);
  }
  return number;
}

// CRC-32C, rotated and offset as RocksDB stores it.
uint32_t ChecksumOf(absl::string_view bytes) {
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  const uint32_t sum = crc.checksum();
  return (sum >> 15 | sum << 17) + 0xA282EAD8;
}

size_t LeftInBlock(size_t offset) { return kBlockBytes - offset % kBlockBytes; }

// With its header, which must be there.
size_t ClaimedSize(absl::string_view fragment) {
  return kHeaderBytes + LittleEndian(fragment.substr(4, 2));
}

std::optional<Fragment> FragmentAt(absl::string_view bytes, size_t offset) {
  const absl::string_view rest = bytes.substr(offset, LeftInBlock(offset));
  if (rest.size() < kHeaderBytes) return std::nullopt;
  const char type = rest[kHeaderBytes - 1];
  if (type < kFull || type > kLast || ClaimedSize(rest) > rest.size()) {
    return std::nullopt;
  }
  const absl::string_view checked =
      rest.substr(0, ClaimedSize(rest)).substr(kHeaderBytes - 1);
  if (ChecksumOf(checked) != LittleEndian(rest.substr(0, 4))) {
    return std::nullopt;
  }
  return Fragment{type, checked.substr(1)};
}

// The size of the file if no record starts after `offset`.
size_t NextRecord(absl::string_view bytes, size_t offset) {
  while (++offset < bytes.size()) {
    const std::optional<Fragment> fragment = FragmentAt(bytes, offset);
    if (fragment && fragment->starts()) break;
  }
  return offset;
}

// `tail` starts with a bad fragment, and holds no later record.
bool IsTorn(absl::string_view tail) {
  return tail.size() < kHeaderBytes || ClaimedSize(tail) > tail.size() ||
         tail.back() == '\0' ||
         absl::StrContains(tail, std::string(kZerosOfAHole, '\0'));
}

}  // namespace

WriteAheadLog ParseWriteAheadLog(absl::string_view bytes) {
  WriteAheadLog log;
  const auto note = [&](WalCondition condition) {
    log.condition = std::max(log.condition, condition);
  };
  std::optional<std::string> record;  // The one that has started.
  size_t end_of_last = 0;
  for (size_t offset = 0; offset < bytes.size();) {
    if (LeftInBlock(offset) < kHeaderBytes) {
      offset += LeftInBlock(offset);
      continue;
    }
    const std::optional<Fragment> fragment = FragmentAt(bytes, offset);
    if (!fragment) {
      const size_t next = NextRecord(bytes, offset);
      if (next < bytes.size() || !IsTorn(bytes.substr(offset))) {
        note(WalCondition::kDamaged);
      }
      record.reset();
      offset = next;
      continue;
    }
    offset += kHeaderBytes + fragment->payload.size();
    if (fragment->starts() == record.has_value()) note(WalCondition::kDamaged);
    if (fragment->starts()) record.emplace();
    if (!record) continue;
    record->append(fragment->payload.data(), fragment->payload.size());
    if (!fragment->ends()) continue;
    log.records.push_back(*std::exchange(record, std::nullopt));
    end_of_last = offset;
  }
  if (end_of_last != bytes.size()) note(WalCondition::kTorn);
  return log;
}

}  // namespace reckon
