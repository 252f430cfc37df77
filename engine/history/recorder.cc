#include "engine/history/recorder.h"

#include <algorithm>
#include <utility>

#include "engine/history/cluster_setup.h"
#include "engine/history/fold.h"
#include "engine/settings.h"
#include "model/diff/delta.h"
#include "model/event_key.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr size_t kEventsPerAppend = 256;
// A snapshot costs in proportion to the objects.
constexpr uint64_t kSnapshotEventsPerObject = 20;

}  // namespace

void Recorder::Add(proto::Event event) {
  static const uint64_t interval = Settings().snapshot_interval;
  if (!status_.ok()) return;
  event.set_sequence(++head_.sequence);
  // The newest release has the most kinds to read its objects by.
  if (head_.sequence == 1) RecordSetup(Settings(), event);
  if (event.has_write()) {
    const absl::StatusOr<Change> change = Fold(event, head_.state);
    status_ = change.status();
    if (!change.ok()) return;
    objects_ += change->type == Change::Type::kAdded;
    objects_ -= change->type == Change::Type::kDeleted;
  }
  pending_.push_back(std::move(event));
  const bool snapshot_is_due =
      head_.sequence - last_snapshot_ >=
      std::max(interval, objects_ * kSnapshotEventsPerObject);
  if (pending_.size() < kEventsPerAppend && !snapshot_is_due) return;
  if (!Flush().ok() || !snapshot_is_due) return;
  last_snapshot_ = head_.sequence;
  status_ = SaveSnapshot(log_, head_);
}

void Recorder::AddWrite(proto::Event event, const Value& object) {
  const Value& held = state().Get(ToObjectKey(event.key()));
  // The fold numbers it.
  AddDelta(held,
           WithMetadata(object, "resourceVersion",
                        held["metadata"]["resourceVersion"]),
           *event.mutable_write());
  Add(std::move(event));
}

absl::Status Recorder::Flush() {
  if (status_.ok() && !pending_.empty()) status_ = log_.Append(pending_);
  pending_.clear();
  return status_;
}

}  // namespace reckon
