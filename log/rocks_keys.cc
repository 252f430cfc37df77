#include "log/rocks_keys.h"

#include <cerrno>
#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "log/big_endian.h"
#include "log/event_decoder.h"
#include "model/base/check.h"
#include "model/event.pb.h"

namespace reckon {

std::string KeyOf(char space, uint64_t sequence) {
  std::string key(1, space);
  AppendNumber(sequence, kNumberBytes, key);
  return key;
}

uint64_t NumberAt(rocksdb::Slice key, size_t offset) {
  absl::string_view rest =
      absl::ClippedSubstr({key.data(), key.size()}, offset);
  return TakeNumber(kNumberBytes, rest);
}

bool IsIn(char space, const rocksdb::Iterator& cursor) {
  return cursor.Valid() && cursor.key().starts_with({&space, 1});
}

absl::Status AsCause(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  for (const int error : {EACCES, EMFILE, ENFILE, ENOMEM}) {
    // These say nothing against the log.
    if (absl::EndsWith(status.ToString(), std::strerror(error))) {
      return absl::UnavailableError(status.ToString());
    }
  }
  // RocksDB names a missing table by the last name that it tried.
  return absl::DataLossError(absl::StrReplaceAll(
      status.ToString(), {{".ldb", ".sst"}, {"Corruption: ", ""}}));
}

absl::StatusOr<uint64_t> FindHead(rocksdb::Iterator& cursor) {
  cursor.SeekForPrev(KeyOf(kEventKey, UINT64_MAX));
  RECKON_RETURN_IF_ERROR(AsCause(cursor.status()));
  return IsIn(kEventKey, cursor) ? NumberAt(cursor.key(), 1) : 0;
}

absl::Status Walk(
    rocksdb::Iterator& cursor, uint64_t first, uint64_t last,
    std::optional<absl::FunctionRef<bool(const proto::Event&)>> visit) {
  std::string key = KeyOf(kEventKey, first);
  cursor.Seek(key);
  proto::Event event;
  for (uint64_t sequence = first; sequence <= last; ++sequence) {
    if (sequence > first) {
      cursor.Next();
      // Adds one to the key's number.
      for (char* digit = &key.back(); ++*digit == 0;) --digit;
    }
    if (!cursor.Valid() || cursor.key() != key) {
      RECKON_RETURN_IF_ERROR(AsCause(cursor.status()));
      return absl::DataLossError(
          absl::StrCat("event ", sequence, " is missing"));
    }
    if (!visit) continue;
    const rocksdb::Slice bytes = cursor.value();
    if (!DecodeEvent({bytes.data(), bytes.size()}, event) ||
        event.sequence() != sequence) {
      return absl::DataLossError(
          absl::StrCat("event ", sequence, " cannot be decoded"));
    }
    if (!(*visit)(event)) break;
  }
  return absl::OkStatus();
}

}  // namespace reckon
