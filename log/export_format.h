// A log as one compressed file. docs/log-format.md gives the format.

#ifndef RECKON_LOG_EXPORT_FORMAT_H_
#define RECKON_LOG_EXPORT_FORMAT_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "log/event_log.h"
#include "log/salvaged_log.h"

namespace reckon {

// What a file of any format starts with, and one of this format.
inline constexpr absl::string_view kExportMagic = "reckon export";
inline constexpr absl::string_view kExportHeading = "reckon export\nformat 1\n";

// `fault_free` is the run that a finding's log is compared with, if it has one.
absl::StatusOr<std::string> EncodeExport(const EventLog& log,
                                         const EventLog* fault_free = nullptr);

// Read-only and without snapshots. They keep the file as it is, and a scan
// inflates one block at a time.
struct ExportedLogs {
  std::unique_ptr<EventLog> log;
  std::unique_ptr<EventLog> fault_free;  // Null if there is none.
};

// Checks that the file is whole. Errors call it `name`:
//   InvalidArgument     it is no exported log
//   FailedPrecondition  it is of a newer format
//   DataLoss            it is damaged or truncated
absl::StatusOr<ExportedLogs> DecodeExport(std::string bytes,
                                          absl::string_view name);

// For a file that gives DataLoss. It leaves out the fault-free run.
SalvagedLog SalvageExport(absl::string_view bytes, absl::string_view name);

enum class BlockKind : char { kEvents = 'e', kFaultFree = 'f', kEnd = 'z' };

// One block of a file, compressed and with its check. Each of the `count`
// events in `content` follows its length.
std::string ExportBlock(BlockKind kind, uint64_t preceding, uint32_t count,
                        absl::string_view content);

}  // namespace reckon

#endif  // RECKON_LOG_EXPORT_FORMAT_H_
