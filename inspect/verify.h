// Checking a log's caches against its events, and naming both by digests.

#ifndef RECKON_INSPECT_VERIFY_H_
#define RECKON_INSPECT_VERIFY_H_

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "log/event_log.h"

namespace reckon {

// The digests are SHA-256, in hex. docs/log-format.md says what they cover.
struct Verified {
  Position head;
  size_t objects = 0;
  size_t snapshots = 0;
  std::string state_digest;
  std::string history_digest;
};

// Replays the log from nothing. A snapshot that differs from that is DataLoss.
absl::StatusOr<Verified> VerifyLog(const EventLog& log);

}  // namespace reckon

#endif  // RECKON_INSPECT_VERIFY_H_
