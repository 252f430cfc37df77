// A log on disk, in RocksDB. docs/log-format.md gives the format.

#ifndef RECKON_LOG_ROCKS_LOG_H_
#define RECKON_LOG_ROCKS_LOG_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "log/event_log.h"
#include "log/salvaged_log.h"

namespace reckon {

struct RocksLogOptions {
  // Whether an append also survives a loss of power.
  bool sync = false;
};

// A directory that is private to its owner. Opening checks it first and leaves
// a refused log as it was. Errors name the path and the cause:
//   NotFound            there is no log
//   AlreadyExists       Create found one
//   InvalidArgument     the path holds something else
//   FailedPrecondition  it is in use by a writer, or of a newer format
//   DataLoss            it is damaged or truncated
class RocksLog final : public EventLog {
 public:
  using Opened = absl::StatusOr<std::unique_ptr<RocksLog>>;

  // `path` must be absent or an empty directory.
  static Opened Create(const std::string& path, RocksLogOptions options = {});
  // For writing.
  static Opened Open(const std::string& path, RocksLogOptions options = {});
  static Opened OpenOrCreate(const std::string& path,
                             RocksLogOptions options = {});
  // The log as it is now, even while another process writes to it.
  static Opened OpenReadOnly(const std::string& path);
  // For a log that gives DataLoss. It changes nothing.
  static absl::StatusOr<SalvagedLog> Salvage(const std::string& path);

  // Closes the log, if Close has not.
  ~RocksLog() override;

  // Flushes and records the head, so that the next open is quick and takes any
  // other head for damage. Nothing may follow but another Close.
  absl::Status Close();

  // What users should hear about how the log was found: that its last writer
  // did not close it, or left half an append. Usually empty.
  const std::string& notice() const;

  uint64_t head() const override;
  absl::Status Append(absl::Span<const proto::Event> events) override;
  absl::Status Scan(
      uint64_t first,
      absl::FunctionRef<bool(const proto::Event&)> visit) const override;
  absl::Status PutSnapshot(Position position, absl::string_view bytes) override;
  absl::StatusOr<std::vector<Position>> ListSnapshots() const override;
  absl::StatusOr<std::string> ReadSnapshot(Position position) const override;

 private:
  struct Impl;
  explicit RocksLog(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

// Writes the events and snapshots of `source` to a new, closed log at `path`.
// A failure leaves a part there, as WriteNewLog does not.
absl::Status CopyToRocksLog(const EventLog& source, const std::string& path,
                            const std::function<bool()>& cancelled = nullptr);

}  // namespace reckon

#endif  // RECKON_LOG_ROCKS_LOG_H_
