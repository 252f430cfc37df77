#include "log/table_blocks.h"

#include <google/protobuf/io/coded_stream.h>
#include <lz4.h>
#include <xxhash.h>

#include <cstdint>
#include <memory>

namespace reckon {
namespace {

using google::protobuf::io::CodedInputStream;

// A block is followed by its compression (1 byte) and a checksum (4).
constexpr size_t kTrailerBytes = 5;
constexpr char kUncompressed = 0;
constexpr char kLz4 = 4;
// A key is followed by its type (1 byte) and RocksDB's own sequence number.
constexpr size_t kKeyTrailerBytes = 8;
constexpr char kDeletion = 0;
constexpr char kValue = 1;

CodedInputStream StreamOf(absl::string_view bytes) {
  return CodedInputStream(reinterpret_cast<const uint8_t*>(bytes.data()),
                          static_cast<int>(bytes.size()));
}

uint32_t Fixed32At(absl::string_view bytes, size_t offset) {
  uint32_t number = 0;
  StreamOf(bytes.substr(offset, sizeof number)).ReadLittleEndian32(&number);
  return number;
}

// Only the index holds a block's size, so this looks for the first place where
// a trailer fits what came before it.
std::optional<size_t> SizeOfFirstBlock(absl::string_view bytes) {
  constexpr uint32_t kCompressionFactor = 0x6b9083d9;
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash(
      XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(hash.get());
  size_t hashed = 0;
  for (size_t size = 1; size + kTrailerBytes <= bytes.size(); ++size) {
    const char compression = bytes[size];
    if (compression != kUncompressed && compression != kLz4) continue;
    XXH3_64bits_update(hash.get(), bytes.data() + hashed, size - hashed);
    hashed = size;
    if ((static_cast<uint32_t>(XXH3_64bits_digest(hash.get())) ^
         compression * kCompressionFactor) == Fixed32At(bytes, size + 1)) {
      return size;
    }
  }
  return std::nullopt;
}

// Empty if it is not valid.
std::string Decompressed(absl::string_view block) {
  constexpr size_t kBestRatio = 255;
  CodedInputStream stream = StreamOf(block);
  uint32_t size = 0;
  if (!stream.ReadVarint32(&size) || size > kBestRatio * block.size())
    return "";
  block.remove_prefix(stream.CurrentPosition());
  std::string contents(size, '\0');
  const int written = LZ4_decompress_safe(block.data(), contents.data(),
                                          static_cast<int>(block.size()),
                                          static_cast<int>(size));
  return written == std::ssize(contents) ? contents : "";
}

}  // namespace

void WalkTable(absl::string_view table, EntryVisitor visit) {
  while (const std::optional<size_t> size = SizeOfFirstBlock(table)) {
    const absl::string_view block = table.substr(0, *size);
    if (!WalkBlock(
            table[*size] == kLz4 ? Decompressed(block) : std::string(block),
            visit)) {
      return;
    }
    table.remove_prefix(*size + kTrailerBytes);
  }
}

bool WalkBlock(absl::string_view block, EntryVisitor visit) {
  // It ends with offsets for a binary search, and their count.
  constexpr size_t kOffsetBytes = sizeof(uint32_t);
  if (block.size() < kOffsetBytes) return false;
  const size_t offsets = Fixed32At(block, block.size() - kOffsetBytes);
  if (offsets >= block.size() / kOffsetBytes) return false;
  block.remove_suffix((offsets + 1) * kOffsetBytes);
  std::string key;
  while (!block.empty()) {
    // A key starts as the one before it does.
    uint32_t shared = 0, own = 0, value = 0;
    CodedInputStream sizes = StreamOf(block);
    if (!sizes.ReadVarint32(&shared) || !sizes.ReadVarint32(&own) ||
        !sizes.ReadVarint32(&value)) {
      return false;
    }
    block.remove_prefix(sizes.CurrentPosition());
    if (shared > key.size() || size_t{own} + value > block.size() ||
        size_t{shared} + own < kKeyTrailerBytes) {
      return false;
    }
    key.replace(shared, std::string::npos, block.data(), own);
    const size_t trailer = key.size() - kKeyTrailerBytes;
    const char type = key[trailer];
    if ((type != kValue && type != kDeletion) ||
        !visit({key.data(), trailer},
               type == kValue ? std::make_optional(block.substr(own, value))
                              : std::nullopt)) {
      return false;
    }
    block.remove_prefix(size_t{own} + value);
  }
  return true;
}

}  // namespace reckon
