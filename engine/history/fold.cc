#include "engine/history/fold.h"

#include <optional>
#include <set>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/diff/delta.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "model/event_version.h"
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

namespace {

// `object` has metadata.
void Number(Value& object, uint64_t resource_version) {
  if (resource_version == 0) return;
  const absl::AlphaNum text(resource_version);
  Value& metadata = *object.MemberToEdit("metadata");
  if (Value* version = metadata.MemberToEdit("resourceVersion")) {
    *version = text.Piece();
  } else {
    metadata = metadata.With("resourceVersion", text.Piece());
  }
}

// An object's name and namespace, once they have been compared with its key.
struct CheckedName {
  Value name;
  Value ns;
};

// What is still the string that was checked is not read again: in a long replay
// that would be a cache miss.
bool HasName(const Value& metadata, const ObjectKey& key,
             std::optional<CheckedName>& checked) {
  const Value& name = metadata["name"];
  const Value& ns = metadata["namespace"];
  if (checked && checked->name.SameAs(name) && checked->ns.SameAs(ns))
    return true;
  checked = {name, ns};
  return name.as_string() == key.name && ns.as_string() == key.ns;
}

// Leaves `object` null if the write removes it.
absl::Status FoldObject(const ObjectKey& key, const proto::Write& write,
                        uint64_t resource_version, Value& object,
                        std::optional<CheckedName>& checked) {
  const bool added = object.is_null();
  RECKON_ASSIGN_OR_RETURN(object, ApplyDelta(std::move(object), write));
  const Value& metadata = object["metadata"];
  if (!metadata.is_object() || !HasName(metadata, key, checked))
    return absl::DataLossError("the object does not have the name of its key");
  if (added && write.observed().removes())
    return absl::DataLossError("there is no object to remove");
  if (write.has_observed()
          ? write.observed().removes()
          : !added && !write.defers_removal() && IsDueForRemoval(key, object)) {
    object = nullptr;
  } else {
    Number(object, resource_version);
  }
  return absl::OkStatus();
}

// 0 for an observed change whose number was not recorded.
uint64_t NumberOf(const proto::Write& write, uint64_t before) {
  return write.has_observed() ? write.observed().resource_version()
                              : before + 1;
}

}  // namespace

absl::StatusOr<Change> Fold(const proto::Event& write, State& state) {
  Change change{
      .key = ToObjectKey(write.key()),
      .resource_version = NumberOf(write.write(), state.resource_version()),
      .sequence = write.sequence()};
  change.previous = state.Get(change.key);
  Value object = change.previous;
  std::optional<CheckedName> checked;
  RECKON_RETURN_IF_ERROR(FoldObject(change.key, write.write(),
                                    change.resource_version, object, checked));
  if (object.is_null()) {
    change.type = Change::Type::kDeleted;
    change.object = change.previous;
    Number(change.object, change.resource_version);
  } else {
    change.type = change.previous.is_null() ? Change::Type::kAdded
                                            : Change::Type::kModified;
    change.object = object;
  }
  StateEditor editor(state);
  editor.Set(change.key, std::move(object));
  editor.SetResourceVersion(VersionAfter(write, state.resource_version()));
  return change;
}

// The objects that are ahead of the state. Their order decides nothing.
struct BulkFold::Objects {
  struct Entry {
    ObjectKey key;
    Value object;
    std::optional<CheckedName> checked;
  };
  // Views its entry's key, but for the resource, which all share.
  using Name =
      std::tuple<absl::string_view, absl::string_view, absl::string_view>;

  absl::flat_hash_map<Name, std::unique_ptr<Entry>> entries;
  std::set<std::string> resources;
};

BulkFold::BulkFold(State state)
    : state_(std::move(state)),
      resource_version_(state_.resource_version()),
      written_(std::make_unique<Objects>()) {}

BulkFold::~BulkFold() = default;

absl::Status BulkFold::Fold(const proto::Event& write) {
  auto& entries = written_->entries;
  auto found = entries.find(Objects::Name(write.key().resource(),
                                          write.key().namespace_name(),
                                          write.key().name()));
  if (found == entries.end()) {
    auto added = std::make_unique<Objects::Entry>(
        Objects::Entry{ToObjectKey(write.key())});
    const ObjectKey& key = added->key;
    added->object = state_.Get(key);
    found = entries
                .try_emplace({*written_->resources.insert(key.resource).first,
                              key.ns, key.name},
                             std::move(added))
                .first;
  }
  auto& [key, object, checked] = *found->second;
  const bool added = object.is_null();
  RECKON_RETURN_IF_ERROR(FoldObject(key, write.write(),
                                    NumberOf(write.write(), resource_version_),
                                    object, checked));
  resource_version_ = VersionAfter(write, resource_version_);
  // A removal goes to the state at once, so that memory follows live objects.
  // So does an addition: its first edit then copies the nodes that edits pass
  // through, and those of all objects come to lie close together.
  if (added || object.is_null()) {
    StateEditor(state_).Set(key, std::move(object));
    entries.erase(found);
  }
  return absl::OkStatus();
}

State BulkFold::Finish() && {
  StateEditor editor(state_);
  for (auto& [name, entry] : written_->entries)
    editor.Set(entry->key, std::move(entry->object));
  editor.SetResourceVersion(resource_version_);
  return std::move(state_);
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
