// Places in an object, named so that they last while its lists change.

#ifndef RECKON_MODEL_DIFF_FIELD_PATH_H_
#define RECKON_MODEL_DIFF_FIELD_PATH_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/schema.h"
#include "model/value.h"

namespace reckon {

// "/a~1b" for "a/b", as in RFC 6901.
std::string PointerStep(absl::string_view key);
// Whether a JSON pointer is `outer` or leads through it.
bool IsWithin(absl::string_view pointer, absl::string_view outer);

// Whether it is a scalar, or an empty object or list.
inline bool IsLeaf(const Value& value) {
  return value.members().empty() && value.items().empty();
}

struct KeyedPath {
  struct Step {
    // A member's name, or an item's keys, as in "name=web", if it has any.
    std::string name;
    std::optional<size_t> index;  // For an item.
    // What people call an item: its name or type, or its text if it is a
    // string.
    std::string label;
    bool is_text = false;
  };

  // `spec.containers[name=web].args[0]`, `metadata.labels["a.io/b"]`.
  std::string ToString() const;
  // `spec.containers[web].args[]`, `metadata.labels.a.io/b`: the same wherever
  // an item stands in its list.
  std::string ToShortString() const;
  std::string ToPointer() const;

  std::vector<Step> steps;
};

// A path as people type it. An item is `[name=web]`, `[web]`, `[0]`, `[*]` or
// left out, and a key with dots needs no quotes. `*` at the end stands for the
// rest of a key.
class FieldPattern {
 public:
  struct Field {
    KeyedPath path;
    Value value;
  };

  explicit FieldPattern(absl::string_view typed);

  // Whether it names this path or one around it.
  bool Covers(const KeyedPath& path) const;
  // Whether it does that, or could name something within the path.
  bool Overlaps(const KeyedPath& path) const;
  // The outermost places that it covers in the value at the path.
  std::vector<Field> Find(const KeyedPath& path, const Value& value,
                          const Schema* schema) const;

 private:
  std::string text_;
};

// These take null for no schema, and give it.
const Schema* MemberSchema(const Schema* object, absl::string_view key);
const Schema* ItemSchema(const Schema* list);

// An item of a list before and after a change. One index is absent if it was
// added or removed.
struct ItemMatch {
  KeyedPath::Step step;
  std::optional<size_t> before;
  std::optional<size_t> after;
};

// Matches by the schema's keys, else by a field such as `name` that tells the
// items apart, else by value and then by place. Removed items come first, then
// the others in their new order.
std::vector<ItemMatch> MatchItems(const Value& before, const Value& after,
                                  const Schema* list);

}  // namespace reckon

#endif  // RECKON_MODEL_DIFF_FIELD_PATH_H_
