// Which events of a log tell of Secrets. Each snapshot starts with a list of
// those before it, so that hiding Secrets need not read a long log whole.

#ifndef RECKON_ENGINE_SECRETS_EVENT_INDEX_H_
#define RECKON_ENGINE_SECRETS_EVENT_INDEX_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "log/event_log.h"

namespace reckon {

// ObjectKey::resource of Secrets.
inline constexpr char kSecretsResource[] = "secrets";

// Whether the event may hold a Secret. It parses nothing, since most do not.
bool MayHoldSecret(const proto::Event& event);

struct SecretIndex {
  // From the log's last snapshot up to event `last`. If there is none, or an
  // older reckon wrote it, the index covers no event.
  static SecretIndex Read(const EventLog& log, uint64_t last);

  // The snapshot that it is from.
  Position covered;
  // Those that may hold a Secret, and the writes to CRDs, in order.
  std::vector<uint64_t> events;
};

// The first line of a snapshot after event `last`.
absl::StatusOr<std::string> SecretIndexLine(const EventLog& log, uint64_t last);

}  // namespace reckon

#endif  // RECKON_ENGINE_SECRETS_EVENT_INDEX_H_
