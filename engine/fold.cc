#include "engine/fold.h"

#include "absl/strings/str_cat.h"
#include "model/delta.h"
#include "model/event.pb.h"
#include "model/object.h"

namespace reckon {

bool HasFinalizers(const ObjectKey& key, const Value& object) {
  return !FinalizersOf(object).empty() ||
         (key.resource == "namespaces" &&
          !object["spec"]["finalizers"].empty());
}

bool IsDueForRemoval(const ObjectKey& key, const Value& object) {
  return IsDeleting(object) && !HasFinalizers(key, object) &&
         object["metadata"]["deletionGracePeriodSeconds"].as_int() == 0;
}

absl::StatusOr<Change> Fold(const proto::Event& write, State& state) {
  Change change{.key = {write.key().resource(), write.key().namespace_name(),
                        write.key().name()},
                .resource_version = state.resource_version() + 1,
                .sequence = write.sequence()};
  change.previous = state.Get(change.key);
  absl::StatusOr<Value> written = ApplyDelta(change.previous, write.write());
  if (!written.ok()) return written.status();
  if (NameOf(*written) != change.key.name ||
      NamespaceOf(*written) != change.key.ns) {
    return absl::DataLossError("the object does not have the name of its key");
  }

  const bool added = change.previous.is_null();
  const bool removed = !added && !write.write().defers_removal() &&
                       IsDueForRemoval(change.key, *written);
  change.type = added     ? Change::Type::kAdded
                : removed ? Change::Type::kDeleted
                          : Change::Type::kModified;
  change.object =
      WithMetadata(removed ? change.previous : *written, "resourceVersion",
                   absl::AlphaNum(change.resource_version).Piece());
  StateEditor editor(state);
  editor.Set(change.key, removed ? Value() : change.object);
  editor.SetResourceVersion(change.resource_version);
  return change;
}

void StateEditor::Set(const ObjectKey& key, Value object) {
  State::Collection collection = state_.collection(key.resource);
  const std::string place = State::PlaceOf(key.ns, key.name);
  if (object.is_null()) {
    collection.Erase(place);
  } else {
    collection.Set(place, std::move(object));
  }
  if (collection.empty()) {
    state_.collections_.Erase(key.resource);
  } else {
    state_.collections_.Set(key.resource, std::move(collection));
  }
}

}  // namespace reckon
