// Walking and editing many members of an object in one pass.

#ifndef RECKON_MODEL_BASE_OBJECT_EDIT_H_
#define RECKON_MODEL_BASE_OBJECT_EDIT_H_

#include <optional>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "model/value.h"

namespace reckon {

// Calls visit(name, left's value, right's value) for each key of either object,
// in order. The value is a null pointer on the side that lacks the key.
template <typename Visit>
void ZipMembers(const Value& left, const Value& right, Visit visit) {
  const Member *a = left.members().begin(), *a_end = left.members().end();
  const Member *b = right.members().begin(), *b_end = right.members().end();
  while (a != a_end || b != b_end) {
    const int order = a == a_end                ? 1
                      : b == b_end              ? -1
                      : a->name.SameAs(b->name) ? 0
                                                : a->key().compare(b->key());
    const Member* in_left = order <= 0 ? a++ : nullptr;
    const Member* in_right = order >= 0 ? b++ : nullptr;
    visit(order <= 0 ? in_left->name : in_right->name,
          order <= 0 ? &in_left->value : nullptr,
          order >= 0 ? &in_right->value : nullptr);
  }
}

// Edits that cost one copy of the object in all, where Value::With costs one
// each. Of two edits to one key, the later wins.
class ObjectEdit {
 public:
  // A value that is not an object counts as an empty one.
  explicit ObjectEdit(const Value& object) : object_(object) {}
  explicit ObjectEdit(Value&&) = delete;

  // `name` is a string.
  void Set(const Value& name, Value value) {
    edits_.push_back({name, std::move(value)});
  }
  void Remove(const Value& name) { edits_.push_back({name, std::nullopt}); }

  // The object itself if no edit made a difference.
  Value Finish() &&;

 private:
  struct Edit {
    Value name;
    std::optional<Value> value;
  };

  const Value& object_;
  absl::InlinedVector<Edit, 4> edits_;
};

// An array of `items`: `original` itself if they are the same as its own.
Value ArraySharing(const Value& original, std::vector<Value> items);

}  // namespace reckon

#endif  // RECKON_MODEL_BASE_OBJECT_EDIT_H_
