// Every object of a cluster at one position of its log.

#ifndef RECKON_ENGINE_STATE_H_
#define RECKON_ENGINE_STATE_H_

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "model/base/persistent_map.h"
#include "model/object_key.h"
#include "model/value.h"

namespace reckon {

// Copying is O(1), and no change to a copy shows in another. Objects are in
// their stored form: Kind::Serve gives what a client sees.
class State {
 public:
  // One resource's objects by "namespace/name", or by name: the order of lists.
  using Collection = PersistentMap<Value>;

  // The count of changes folded so far.
  uint64_t resource_version() const { return resource_version_; }

  // Null if there is no such object.
  const Value& Get(const ObjectKey& key) const;

  const Collection& collection(absl::string_view resource) const;

  // Visits a resource's objects in order; with a namespace, only its own.
  void ForEach(absl::string_view resource, absl::string_view ns,
               absl::FunctionRef<void(const Value&)> visit) const;
  // Visits every object, in order of resource.
  void ForAll(
      absl::FunctionRef<void(const ObjectKey&, const Value&)> visit) const;

  // An object's key within its collection.
  static std::string PlaceOf(absl::string_view ns, absl::string_view name);

 private:
  // Only replay changes a state.
  friend class StateEditor;

  PersistentMap<Collection> collections_;
  uint64_t resource_version_ = 0;
};

// What folding one write did.
struct Change {
  enum class Type { kAdded, kModified, kDeleted };

  Type type = Type::kAdded;
  ObjectKey key;
  uint64_t resource_version = 0;
  // The write's event.
  uint64_t sequence = 0;
  // If deleted, its state before that write, under the new resourceVersion.
  Value object;
  Value previous;  // Null if added.
};

}  // namespace reckon

#endif  // RECKON_ENGINE_STATE_H_
