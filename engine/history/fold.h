// The fold: how an event changes a state. Stored logs depend on it, so it is
// frozen; rules belong in deciding.

#ifndef RECKON_ENGINE_HISTORY_FOLD_H_
#define RECKON_ENGINE_HISTORY_FOLD_H_

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "engine/state.h"
#include "model/object_key.h"
#include "model/value.h"

namespace reckon {

namespace proto {
class Event;
}

// Applies a write's delta, numbers the change and removes the object if that is
// due. If the event does not fit the state, the state stays as it was.
absl::StatusOr<Change> Fold(const proto::Event& write, State& state);

// Folds a run of writes whose changes and intermediate states nobody needs. It
// edits each object in place, and touches the state only at the end.
class BulkFold {
 public:
  explicit BulkFold(State state);
  ~BulkFold();

  // After an error, only resource_version() may be called.
  absl::Status Fold(const proto::Event& write);
  uint64_t resource_version() const { return resource_version_; }
  State Finish() &&;

 private:
  struct Objects;

  State state_;
  uint64_t resource_version_;
  std::unique_ptr<Objects> written_;
};

// Whether finalizers, a Namespace's own among them, would hold the object.
bool HasFinalizers(const ObjectKey& key, const Value& object);

// Whether the object is marked for deletion with nothing left to hold it.
bool IsDueForRemoval(const ObjectKey& key, const Value& object);

// The only way to change a State: for the fold, and for loading a snapshot.
class StateEditor {
 public:
  explicit StateEditor(State& state) : state_(state) {}

  // Null removes the object.
  void Set(const ObjectKey& key, Value object);
  void SetResourceVersion(uint64_t version) {
    state_.resource_version_ = version;
  }

 private:
  State& state_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_HISTORY_FOLD_H_
