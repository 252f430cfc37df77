// A directory that does not outlast the process that made it.

#ifndef RECKON_LOG_FILES_TEMPORARY_DIRECTORY_H_
#define RECKON_LOG_FILES_TEMPORARY_DIRECTORY_H_

#include <sys/types.h>

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace reckon {

// It is private to its owner. If this process dies, even of SIGKILL, a small
// child process named "cleaner" removes it. To keep it, rename it.
class TemporaryDirectory {
 public:
  // `pattern` ends in XXXXXX. An error is the system's bare cause.
  static absl::StatusOr<std::unique_ptr<TemporaryDirectory>> Create(
      std::string pattern);
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  // Removes it, with all that it holds.
  ~TemporaryDirectory();

  const std::string& path() const { return path_; }

 private:
  explicit TemporaryDirectory(std::string path) : path_(std::move(path)) {}

  std::string path_;
  pid_t cleaner_ = -1;
  // The cleaner waits for this pipe to close.
  int pipe_ = -1;
};

}  // namespace reckon

#endif  // RECKON_LOG_FILES_TEMPORARY_DIRECTORY_H_
