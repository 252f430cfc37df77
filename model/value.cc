#include "model/value.h"

#include <algorithm>
#include <limits>
#include <memory>
#include <new>

#include "model/check.h"

namespace reckon {
namespace {

const Value& Null() {
  static const Value* const null = new Value;
  return *null;
}

size_t LowerBound(absl::Span<const Member> members, absl::string_view key) {
  return std::partition_point(
             members.begin(), members.end(),
             [key](const Member& member) { return member.key() < key; }) -
         members.begin();
}

bool KeyPrecedes(const Member& left, const Member& right) {
  return left.key() < right.key();
}

// Comparing containers would cost more than the copy that it saves.
bool Interchangeable(const Value& left, const Value& right) {
  return left.SameAs(right) || (left.is_string() && left == right);
}

bool IntEqualsDouble(int64_t integer, double number) {
  return number >= -0x1p63 && number < 0x1p63 &&
         static_cast<int64_t>(number) == integer &&
         static_cast<double>(integer) == number;
}

}  // namespace

Value Value::Allocate(Type type, size_t size, size_t element_bytes) {
  RECKON_CHECK(size <= std::numeric_limits<uint32_t>::max());
  Value value;
  value.node_ = new (::operator new(sizeof(Node) + size * element_bytes))
      Node{1, static_cast<uint32_t>(size)};
  value.type_ = type;
  return value;
}

void Value::Release() {
  if (__atomic_sub_fetch(&node_->references, 1, __ATOMIC_ACQ_REL) != 0) return;
  if (is_array()) std::destroy_n(payload<Value>(), node_->size);
  if (is_object()) std::destroy_n(payload<Member>(), node_->size);
  ::operator delete(node_);
}

Value::Value(absl::string_view text)
    : Value(Allocate(Type::kString, text.size(), 1)) {
  std::copy(text.begin(), text.end(), payload<char>());
}

Value Value::Array() { return Allocate(Type::kArray, 0, 0); }

Value Value::Array(std::initializer_list<Value> items) {
  return Array(std::vector<Value>(items));
}

Value Value::Array(std::vector<Value> items) {
  Value array = Allocate(Type::kArray, items.size(), sizeof(Value));
  std::uninitialized_move(items.begin(), items.end(), array.payload<Value>());
  return array;
}

Value Value::Strings(absl::Span<const std::string> items) {
  return Array(std::vector<Value>(items.begin(), items.end()));
}

Value Value::Object() { return Allocate(Type::kObject, 0, 0); }

Value Value::Object(std::initializer_list<Member> members) {
  return Object(std::vector<Member>(members));
}

Value Value::Object(std::vector<Member> members) {
  const auto out_of_order = [](const Member& left, const Member& right) {
    return !KeyPrecedes(left, right);
  };
  if (std::adjacent_find(members.begin(), members.end(), out_of_order) !=
      members.end()) {
    // Reversed first, so that the last of equal keys is the one unique keeps.
    std::reverse(members.begin(), members.end());
    std::stable_sort(members.begin(), members.end(), KeyPrecedes);
    members.erase(std::unique(members.begin(), members.end(), out_of_order),
                  members.end());
  }
  Value object = Allocate(Type::kObject, members.size(), sizeof(Member));
  std::uninitialized_move(members.begin(), members.end(),
                          object.payload<Member>());
  return object;
}

absl::string_view Value::type_name() const {
  static constexpr absl::string_view kNames[] = {
      "null", "boolean", "integer", "number", "string", "array", "object"};
  return kNames[static_cast<int>(type_)];
}

const Value* Value::Find(absl::string_view key) const {
  const absl::Span<const Member> all = members();
  // A scan rejects most keys by length alone, which beats bisecting a few.
  if (all.size() <= 16) {
    for (const Member& member : all) {
      if (member.key() == key) return &member.value;
    }
    return nullptr;
  }
  const size_t index = LowerBound(all, key);
  return index < all.size() && all[index].key() == key ? &all[index].value
                                                       : nullptr;
}

const Value& Value::operator[](absl::string_view key) const {
  const Value* found = Find(key);
  return found != nullptr ? *found : Null();
}

const Value& Value::item(size_t index) const {
  return index < items().size() ? items()[index] : Null();
}

const Value& Value::At(Path path) const {
  const Value* value = this;
  for (absl::string_view key : path) value = &(*value)[key];
  return *value;
}

bool Value::Contains(const Value& item) const {
  return std::find(items().begin(), items().end(), item) != items().end();
}

template <typename Element>
Value Value::Spliced(Type type, absl::Span<const Element> elements,
                     size_t index, size_t removed, Element* inserted) const {
  RECKON_CHECK(index + removed <= elements.size());
  Value result = Allocate(
      type, elements.size() - removed + (inserted != nullptr), sizeof(Element));
  Element* out = std::uninitialized_copy_n(elements.begin(), index,
                                           result.payload<Element>());
  if (inserted != nullptr) new (out++) Element(std::move(*inserted));
  std::uninitialized_copy(elements.begin() + index + removed, elements.end(),
                          out);
  return result;
}

Value Value::With(absl::string_view key, Value value) const {
  const absl::Span<const Member> all = members();
  const size_t index = LowerBound(all, key);
  const bool present = index < all.size() && all[index].key() == key;
  if (present && Interchangeable(all[index].value, value)) return *this;
  Member member{present ? all[index].name : Value(key), std::move(value)};
  return Spliced(Type::kObject, all, index, present, &member);
}

Value Value::Without(absl::string_view key) const {
  if (!Has(key)) return *this;
  return Spliced<Member>(Type::kObject, members(), LowerBound(members(), key),
                         1, nullptr);
}

Value Value::WithPath(Path path, Value value) const {
  if (path.empty()) return value;
  return With(path[0],
              (*this)[path[0]].WithPath(path.subspan(1), std::move(value)));
}

Value Value::WithoutPath(Path path) const {
  if (path.size() == 1) return Without(path[0]);
  const Value* child = path.empty() ? nullptr : Find(path[0]);
  if (child == nullptr) return *this;
  return With(path[0], child->WithoutPath(path.subspan(1)));
}

Value Value::WithPathOrWithout(Path path, Value value) const {
  return value.is_null() ? WithoutPath(path) : WithPath(path, std::move(value));
}

Value Value::WithItem(size_t index, Value item) const {
  if (index < items().size() && Interchangeable(items()[index], item)) {
    return *this;
  }
  return Spliced(Type::kArray, items(), index, 1, &item);
}

Value Value::WithInserted(size_t index, Value item) const {
  return Spliced(Type::kArray, items(), index, 0, &item);
}

Value Value::WithAppended(Value item) const {
  return WithInserted(items().size(), std::move(item));
}

Value Value::WithoutItem(size_t index) const {
  return Spliced<Value>(Type::kArray, items(), index, 1, nullptr);
}

bool operator==(const Value& left, const Value& right) {
  if (left.SameAs(right)) return true;
  if (left.is_int() && right.is_double()) {
    return IntEqualsDouble(left.int_, right.double_);
  }
  if (left.is_double() && right.is_int()) return right == left;
  if (left.type_ != right.type_) return false;
  switch (left.type_) {
    case Value::Type::kDouble:
      return left.double_ == right.double_;
    case Value::Type::kString:
      return left.as_string() == right.as_string();
    case Value::Type::kArray:
      return left.items() == right.items();
    case Value::Type::kObject:
      return std::equal(left.members().begin(), left.members().end(),
                        right.members().begin(), right.members().end(),
                        [](const Member& a, const Member& b) {
                          return a.name == b.name && a.value == b.value;
                        });
    default:
      return false;
  }
}

}  // namespace reckon
