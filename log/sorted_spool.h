// Sorts more data than fits in memory, by way of the disk.

#ifndef RECKON_LOG_SORTED_SPOOL_H_
#define RECKON_LOG_SORTED_SPOOL_H_

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace reckon {

class SortedSpool {
 public:
  // Its files are private to their owner. The caller removes `directory`.
  static absl::StatusOr<std::unique_ptr<SortedSpool>> Create(
      const std::string& directory);
  ~SortedSpool();

  // Of two values with one key, the later stays.
  absl::Status Put(absl::string_view key, absl::string_view value);

  // Visits the keys that start with `prefix`, in order, until a visit fails.
  absl::Status ForEach(absl::string_view prefix,
                       absl::FunctionRef<absl::Status(absl::string_view key,
                                                      absl::string_view value)>
                           visit) const;

 private:
  struct Impl;
  explicit SortedSpool(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace reckon

#endif  // RECKON_LOG_SORTED_SPOOL_H_
