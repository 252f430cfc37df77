// Immutable JSON trees that share structure.

#ifndef RECKON_MODEL_VALUE_H_
#define RECKON_MODEL_VALUE_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace reckon {

struct Member;

// A JSON value with exact 64-bit integers. Copying is O(1), and an edit returns
// a new value that shares every subtree off the edited path.
//
// Reading is total: a missing member is null, and a value of another type reads
// as empty, so `pod["spec"]["nodeName"].as_string()` is always safe. References
// and views last as long as the Value that they came from. Thread-safe.
class Value {
 public:
  enum class Type : uint8_t {
    kNull,
    kBool,
    kInt,
    kDouble,
    kString,
    kArray,
    kObject
  };
  // Member names from the outside in: {"metadata", "name"}.
  using Path = absl::Span<const absl::string_view>;

  constexpr Value() = default;
  constexpr Value(std::nullptr_t) {}
  template <std::same_as<bool> Bool>
  Value(Bool flag) : head_{Type::kBool}, int_(flag) {}
  template <std::integral Int>
    requires(!std::same_as<Int, bool> && !std::same_as<Int, char>)
  Value(Int number) : head_{Type::kInt}, int_(static_cast<int64_t>(number)) {}
  Value(double number) : head_{Type::kDouble}, double_(number) {}
  Value(absl::string_view text);
  Value(const char* text) : Value(absl::string_view(text)) {}
  Value(const std::string& text) : Value(absl::string_view(text)) {}
  // A string that is likely to recur, such as a member's name. It equals
  // Value(text), but mostly costs no memory and nothing to copy.
  static Value Name(absl::string_view text);

  static Value Array();
  static Value Array(std::initializer_list<Value> items);
  static Value Array(std::vector<Value> items);
  static Value Strings(absl::Span<const std::string> items);
  // Members may come in any order. Of two with one key, the later wins.
  static Value Object();
  static Value Object(std::initializer_list<Member> members);
  static Value Object(std::vector<Member> members);
  // As Array and Object, moving from the elements.
  static Value TakeItems(absl::Span<Value> items);
  static Value TakeMembers(absl::Span<Member> members);

  Value(const Value& other) : head_(other.head_), int_(other.int_) {
    if (head_.counted)
      __atomic_add_fetch(&node_->references, 1, __ATOMIC_RELAXED);
  }
  Value(Value&& other) noexcept
      : head_(std::exchange(other.head_, {})), int_(other.int_) {}
  Value& operator=(Value other) noexcept {
    std::swap(head_, other.head_);
    std::swap(int_, other.int_);
    return *this;
  }
  ~Value() {
    if (head_.counted) Release();
  }

  Type type() const { return head_.type; }
  // "null", "boolean", "integer", "number", "string", "array" or "object".
  absl::string_view type_name() const;
  bool is_null() const { return type() == Type::kNull; }
  bool is_bool() const { return type() == Type::kBool; }
  bool is_int() const { return type() == Type::kInt; }
  bool is_double() const { return type() == Type::kDouble; }
  bool is_number() const { return is_int() || is_double(); }
  bool is_string() const { return type() == Type::kString; }
  bool is_array() const { return type() == Type::kArray; }
  bool is_object() const { return type() == Type::kObject; }

  bool as_bool(bool otherwise = false) const {
    return is_bool() ? int_ != 0 : otherwise;
  }
  int64_t as_int(int64_t otherwise = 0) const {
    return is_int() ? int_ : otherwise;
  }
  // Reads integers too.
  double as_double() const {
    return is_double() ? double_ : static_cast<double>(as_int());
  }
  absl::string_view as_string() const {
    if (!is_string()) return "";
    return {payload<char>(), size()};
  }
  std::string copy_string() const { return std::string(as_string()); }
  absl::Span<const Value> items() const {
    if (!is_array()) return {};
    return {payload<Value>(), size()};
  }
  // In order of their keys' bytes.
  absl::Span<const Member> members() const;

  // The number of items, members or bytes; 0 for any other type.
  size_t size() const { return head_.size; }
  bool empty() const { return size() == 0; }
  // About the length of its JSON: without escapes, and with 8 bytes for any
  // other scalar. Subtrees remember theirs, so after an edit it costs little.
  size_t bytes() const;

  // Null if absent. Find tells an absent member from one that is null.
  const Value& operator[](absl::string_view key) const;
  const Value& item(size_t index) const;
  const Value& At(Path path) const;
  const Value* Find(absl::string_view key) const;
  bool Has(absl::string_view key) const { return Find(key) != nullptr; }
  // Whether this is an array with an equal item.
  bool Contains(const Value& item) const;

  // Edits. A value that is not an object (or array) counts as an empty one.
  // Setting an equal scalar or the same subtree, or removing what is absent,
  // returns this very value, so SameAs still holds.
  [[nodiscard]] Value With(absl::string_view key, Value value) const;
  [[nodiscard]] Value Without(absl::string_view key) const;
  [[nodiscard]] Value WithPath(Path path, Value value) const;
  [[nodiscard]] Value WithoutPath(Path path) const;
  // Sets the path, or removes it if `value` is null.
  [[nodiscard]] Value WithPathOrWithout(Path path, Value value) const;
  [[nodiscard]] Value WithItem(size_t index, Value item) const;
  [[nodiscard]] Value WithInserted(size_t index, Value item) const;
  [[nodiscard]] Value WithAppended(Value item) const;
  [[nodiscard]] Value WithoutItem(size_t index) const;

  // A member or an item to assign to; null if there is none. This value is
  // copied first if it is shared, so no other sees the change. The pointer must
  // not be used once this value has been copied or measured.
  Value* MemberToEdit(absl::string_view key);
  Value* ItemToEdit(size_t index);

  // Whether both are one shared subtree, or one scalar. O(1); implies ==.
  bool SameAs(const Value& other) const {
    return type() == other.type() && (is_null() || int_ == other.int_);
  }
  // Deep equality that skips shared subtrees. 1 equals 1.0.
  friend bool operator==(const Value& left, const Value& right);

 private:
  struct alignas(8) Head {
    Type type;
    // False for scalars, and for nodes that last for ever: those of names and
    // of all that is empty.
    bool counted;
    uint32_t size;
  };
  // Bytes, items or members follow the node in one allocation.
  struct alignas(8) Node {
    uint32_t references;
    uint32_t bytes;  // A name's size. A container's bytes(), or 0 if unknown.
  };

  static Value Allocate(Type type, size_t size, size_t element_bytes);
  template <typename Element>
  Value Spliced(Type type, absl::Span<const Element> elements, size_t index,
                size_t removed, Element* inserted) const;
  template <typename Element>
  Element* payload() const {
    return reinterpret_cast<Element*>(node_ + 1);
  }
  bool IsShared() const;
  void Unshare();
  void Release();

  Head head_ = {};
  union {
    int64_t int_ = 0;
    double double_;
    Node* node_;
  };
};

struct Member {
  absl::string_view key() const { return name.as_string(); }

  Value name;  // A string.
  Value value;
};

inline absl::Span<const Member> Value::members() const {
  if (!is_object()) return {};
  return {payload<Member>(), size()};
}

}  // namespace reckon

#endif  // RECKON_MODEL_VALUE_H_
