// The gate for Secrets. Whatever reckon prints, draws or exports of a log, it
// makes from a MaskedLog, so no output needs to know of Secrets.

#ifndef RECKON_ENGINE_SECRETS_MASKED_LOG_H_
#define RECKON_ENGINE_SECRETS_MASKED_LOG_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/secrets/mask.h"
#include "log/event_log.h"

namespace reckon {

enum class Secrets { kHidden, kShown };

// A read-only view with the same events at the same positions, and without the
// values that the mask has learnt.
class MaskedLog : public EventLog {
 public:
  // Both must outlive it.
  MaskedLog(const EventLog& log, const SecretMask& mask)
      : log_(log), mask_(mask) {}

  uint64_t head() const override { return log_.head(); }
  absl::Status Append(absl::Span<const proto::Event> events) override;
  absl::Status Scan(
      uint64_t first,
      absl::FunctionRef<bool(const proto::Event&)> visit) const override;
  absl::Status PutSnapshot(Position position, absl::string_view bytes) override;
  absl::StatusOr<std::vector<Position>> ListSnapshots() const override;
  absl::StatusOr<std::string> ReadSnapshot(Position position) const override;

 private:
  const EventLog& log_;
  const SecretMask& mask_;
};

// Learns the values that SecretMask::Learn would, but of a long log reads only
// the last snapshot, the events that it lists and those after it.
absl::Status LearnQuickly(const EventLog& log, SecretMask& mask);

// A MaskedLog that owns the log, with a mask that has learnt from it. A finding
// may quote the run that it was compared with, so give that as `compared`.
absl::StatusOr<std::unique_ptr<EventLog>> HideSecrets(
    std::unique_ptr<EventLog> log, const EventLog* compared = nullptr);

}  // namespace reckon

#endif  // RECKON_ENGINE_SECRETS_MASKED_LOG_H_
