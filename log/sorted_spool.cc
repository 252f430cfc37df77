#include "log/sorted_spool.h"

#include <rocksdb/db.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "log/rocks_options.h"
#include "model/base/check.h"

namespace reckon {
namespace {

absl::Status Checked(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("cannot sort on the disk: ", status.ToString()));
}

rocksdb::Slice SliceOf(absl::string_view text) {
  return {text.data(), text.size()};
}
absl::string_view ViewOf(rocksdb::Slice text) {
  return {text.data(), text.size()};
}

}  // namespace

struct SortedSpool::Impl {
  std::unique_ptr<rocksdb::DB> database;
};

SortedSpool::SortedSpool(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
SortedSpool::~SortedSpool() = default;

absl::StatusOr<std::unique_ptr<SortedSpool>> SortedSpool::Create(
    const std::string& directory) {
  rocksdb::Options options = RocksOptions();
  options.create_if_missing = true;
  options.avoid_flush_during_shutdown = true;
  // It is read once, so tables are merged only to bound the open files.
  options.level0_file_num_compaction_trigger = 300;
  options.level0_slowdown_writes_trigger = 400;
  options.level0_stop_writes_trigger = 500;
  rocksdb::DB* database = nullptr;
  RECKON_RETURN_IF_ERROR(
      Checked(rocksdb::DB::Open(options, directory, &database)));
  auto impl = std::make_unique<Impl>();
  impl->database.reset(database);
  return std::unique_ptr<SortedSpool>(new SortedSpool(std::move(impl)));
}

absl::Status SortedSpool::Put(absl::string_view key, absl::string_view value) {
  rocksdb::WriteOptions options;
  options.disableWAL = true;
  return Checked(impl_->database->Put(options, SliceOf(key), SliceOf(value)));
}

absl::Status SortedSpool::ForEach(
    absl::string_view prefix,
    absl::FunctionRef<absl::Status(absl::string_view, absl::string_view)> visit)
    const {
  const std::unique_ptr<rocksdb::Iterator> cursor(
      impl_->database->NewIterator({}));
  for (cursor->Seek(SliceOf(prefix));
       cursor->Valid() && cursor->key().starts_with(SliceOf(prefix));
       cursor->Next()) {
    RECKON_RETURN_IF_ERROR(
        visit(ViewOf(cursor->key()), ViewOf(cursor->value())));
  }
  return Checked(cursor->status());
}

}  // namespace reckon
