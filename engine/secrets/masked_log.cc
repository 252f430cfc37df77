#include "engine/secrets/masked_log.h"

#include "engine/history/fold.h"
#include "engine/history/history.h"
#include "engine/history/snapshot.h"
#include "engine/secrets/event_index.h"
#include "model/base/check.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

absl::Status ReadOnly() {
  return absl::FailedPreconditionError(
      "a log whose Secrets are hidden is read-only");
}

// A base of its own, so that it is made before the view and outlives it.
struct Owned {
  std::unique_ptr<EventLog> log;
  SecretMask mask;
};

class OwningMaskedLog final : private Owned, public MaskedLog {
 public:
  explicit OwningMaskedLog(Owned owned)
      : Owned(std::move(owned)), MaskedLog(*log, mask) {}
};

}  // namespace

absl::Status LearnQuickly(const EventLog& log, SecretMask& mask) {
  const SecretIndex index = SecretIndex::Read(log, log.head());
  const auto learn = [&](const proto::Event& event) {
    mask.Learn(event);
    return event.sequence() > index.covered.sequence;
  };
  for (const uint64_t event : index.events) {
    RECKON_RETURN_IF_ERROR(log.Scan(event, learn));
  }
  RECKON_RETURN_IF_ERROR(log.Scan(index.covered.sequence + 1, learn));
  if (mask.sources().empty()) return absl::OkStatus();
  RECKON_ASSIGN_OR_RETURN(const Moment skipped,
                          MomentAtEvent(log, index.covered.sequence));
  skipped.state.ForAll([&](const ObjectKey& key, const Value&) {
    mask.LearnName(key.resource, key.ns, key.name);
  });
  return absl::OkStatus();
}

absl::Status MaskedLog::Append(absl::Span<const proto::Event>) {
  return ReadOnly();
}

absl::Status MaskedLog::Scan(
    uint64_t first, absl::FunctionRef<bool(const proto::Event&)> visit) const {
  if (mask_.sources().empty()) return log_.Scan(first, visit);
  return log_.Scan(first, [&](const proto::Event& event) {
    return visit(mask_.Hide(event));
  });
}

absl::Status MaskedLog::PutSnapshot(Position, absl::string_view) {
  return ReadOnly();
}

absl::StatusOr<std::vector<Position>> MaskedLog::ListSnapshots() const {
  return log_.ListSnapshots();
}

absl::StatusOr<std::string> MaskedLog::ReadSnapshot(Position position) const {
  if (mask_.sources().empty()) return log_.ReadSnapshot(position);
  RECKON_ASSIGN_OR_RETURN(const Moment stored, LoadSnapshot(log_, position));
  State hidden = stored.state;
  stored.state.ForAll([&](const ObjectKey& key, const Value& object) {
    StateEditor(hidden).Set(key, mask_.Hide(object));
  });
  return EncodeSnapshot(hidden);
}

absl::StatusOr<std::unique_ptr<EventLog>> HideSecrets(
    std::unique_ptr<EventLog> log, const EventLog* compared) {
  Owned owned = {std::move(log), SecretMask()};
  RECKON_RETURN_IF_ERROR(LearnQuickly(*owned.log, owned.mask));
  if (compared != nullptr) RECKON_RETURN_IF_ERROR(owned.mask.Learn(*compared));
  return std::unique_ptr<EventLog>(new OwningMaskedLog(std::move(owned)));
}

}  // namespace reckon
