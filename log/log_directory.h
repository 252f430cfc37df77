// The directory of a log on disk: its locks, and the HEAD file against which
// the events are checked.

#ifndef RECKON_LOG_LOG_DIRECTORY_H_
#define RECKON_LOG_LOG_DIRECTORY_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace reckon {

// What a log's writer last said of it.
struct HeadRecord {
  bool closed = false;
  uint64_t events = 0;
  // How many events preceded the last append, which alone can be torn.
  uint64_t settled = 0;
};

// Two locks, which die with their process. The writer holds HEAD throughout.
// The directory itself is the gate: readers share it while they open files, and
// the writer takes it to start and to delete files. DataLoss from here is a
// bare cause, to which the log adds how much of it is good.
class LogDirectory {
 public:
  enum class Access { kRead, kWrite, kCreate, kWriteOrCreate };

  explicit LogDirectory(std::string path);
  LogDirectory(const LogDirectory&) = delete;
  LogDirectory& operator=(const LogDirectory&) = delete;
  ~LogDirectory() { Release(); }

  // Takes the gate and, unless reading, the writer's lock. Call it once.
  absl::Status Enter(Access access);
  // Takes the gate again, unless a reader is in it.
  bool TryGate();
  void LeaveGate();
  void Release();

  absl::StatusOr<HeadRecord> ReadHead() const;
  absl::Status WriteHead(const HeadRecord& head, bool sync);
  // Makes the directory and its entries survive a loss of power.
  absl::Status SyncNames() const;

  const std::string& path() const { return path_; }
  std::string database_path() const { return path_ + "/events"; }
  // Whether Enter made the log.
  bool is_new() const { return is_new_; }
  // Whether a reader found a writer at work.
  bool has_other_writer() const { return has_other_writer_; }

 private:
  absl::Status OpenGate(Access access);
  absl::Status OpenHead(Access access);
  absl::Status StartLog();
  absl::Status NoLog() const;
  absl::Status Foreign(absl::string_view why) const;
  absl::Status SystemError(absl::string_view action) const;

  std::string path_;
  int gate_ = -1;
  int head_ = -1;
  bool is_new_ = false;
  bool has_other_writer_ = false;
};

}  // namespace reckon

#endif  // RECKON_LOG_LOG_DIRECTORY_H_
