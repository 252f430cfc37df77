#include "model/value.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>
#include <memory>
#include <new>

#include "model/base/check.h"
#include "model/base/enum_table.h"

namespace reckon {
namespace {

// Names are kept for ever, so their table has room for only so many. The rest
// are ordinary strings.
constexpr size_t kLongestName = 64;
constexpr int kNameSlotBits = 14;
constexpr size_t kNameProbes = 8;

// Up to this many members, a scan beats bisection: it rejects most keys by
// their length alone.
constexpr size_t kMostToScan = 24;

// A union, so that it is never destroyed.
constinit const union Constant {
  constexpr Constant() : value() {}
  ~Constant() {}
  Value value;
} kNull;

template <typename Word>
Word Load(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// The first and last bytes of a text: all of it, up to 16 bytes.
std::pair<uint64_t, uint64_t> Ends(const char* text, size_t size) {
  if (size >= 8) return {Load<uint64_t>(text), Load<uint64_t>(text + size - 8)};
  if (size >= 4) return {Load<uint32_t>(text), Load<uint32_t>(text + size - 4)};
  if (size == 0) return {};
  return {Load<uint8_t>(text) << 8 | Load<uint8_t>(text + size / 2),
          Load<uint8_t>(text + size - 1)};
}

// As memcmp, for a short text, where a call would cost more than the work.
[[gnu::always_inline]] inline bool SameBytes(const char* left,
                                             const char* right, size_t size) {
  const auto same = [&](auto word, size_t at) {
    return Load<decltype(word)>(left + at) == Load<decltype(word)>(right + at);
  };
  if (size >= 8) {
    for (size_t at = 0; at + 8 < size; at += 8) {
      if (!same(uint64_t{}, at)) return false;
    }
    return same(uint64_t{}, size - 8);
  }
  if (size >= 4) return same(uint32_t{}, 0) && same(uint32_t{}, size - 4);
  if (size >= 2) return same(uint16_t{}, 0) && same(uint16_t{}, size - 2);
  return size == 0 || *left == *right;
}

size_t NameSlot(absl::string_view text) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  const auto [first, last] = Ends(text.data(), text.size());
  const uint64_t mixed = (first + text.size()) * kOdd;
  return ((mixed ^ (mixed >> 32) ^ last) * kOdd) >> (64 - kNameSlotBits);
}

size_t LowerBound(absl::Span<const Member> members, absl::string_view key) {
  return std::partition_point(
             members.begin(), members.end(),
             [key](const Member& member) { return member.key() < key; }) -
         members.begin();
}

[[gnu::noinline]] const Value& Bisect(absl::Span<const Member> members,
                                      absl::string_view key) {
  const size_t index = LowerBound(members, key);
  return index < members.size() && members[index].key() == key
             ? members[index].value
             : kNull.value;
}

// Of the member whose value this is.
size_t IndexOf(const Value& value, absl::Span<const Member> members) {
  return (reinterpret_cast<const char*>(&value) -
          reinterpret_cast<const char*>(members.data())) /
         sizeof(Member);
}

bool KeyPrecedes(const Member& left, const Member& right) {
  const absl::string_view one = left.key(), other = right.key();
  // Keys differ early, and a loop finds that sooner than a call would.
  const auto [here, there] =
      std::mismatch(one.begin(), one.end(), other.begin(), other.end());
  return there != other.end() &&
         (here == one.end() || static_cast<unsigned char>(*here) <
                                   static_cast<unsigned char>(*there));
}

// Keeps the order of equal keys.
void SortByKey(absl::Span<Member> members) {
  if (members.size() > kMostToScan)
    return std::stable_sort(members.begin(), members.end(), KeyPrecedes);
  // By insertion, which needs no buffer.
  for (Member* next = members.begin(); next != members.end(); ++next) {
    std::rotate(std::upper_bound(members.begin(), next, *next, KeyPrecedes),
                next, next + 1);
  }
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
  static constinit Node empty[2] = {};  // The second stands for its payload.
  Value value;
  value.head_ = {type, size > 0, static_cast<uint32_t>(size)};
  value.node_ = size == 0
                    ? empty
                    : new (::operator new(sizeof(Node) + size * element_bytes))
                          Node{1, 0};
  return value;
}

bool Value::IsShared() const {
  return __atomic_load_n(&node_->references, __ATOMIC_ACQUIRE) != 1;
}

void Value::Release() {
  // The only owner races with nobody, and is spared the locked instruction.
  if (IsShared() &&
      __atomic_sub_fetch(&node_->references, 1, __ATOMIC_ACQ_REL) != 0)
    return;
  if (is_array()) std::destroy_n(payload<Value>(), size());
  if (is_object()) std::destroy_n(payload<Member>(), size());
  ::operator delete(node_);
}

Value Value::Name(absl::string_view text) {
  static constinit std::atomic<Node*>
      table[(1 << kNameSlotBits) + kNameProbes] = {};
  if (text.empty() || text.size() > kLongestName) return text;
  for (std::atomic<Node*>& slot :
       absl::MakeSpan(table + NameSlot(text), kNameProbes)) {
    Node* known = slot.load(std::memory_order_acquire);
    if (known == nullptr) {
      Value name(text);
      name.node_->bytes = name.head_.size;
      if (slot.compare_exchange_strong(known, name.node_)) {
        name.head_.counted = false;
        return name;
      }
    }
    Value name;
    name.head_ = {Type::kString, false, known->bytes};
    name.node_ = known;
    if (name.size() == text.size() &&
        SameBytes(name.payload<char>(), text.data(), text.size())) {
      return name;
    }
  }
  return text;
}

Value::Value(absl::string_view text)
    : Value(Allocate(Type::kString, text.size(), 1)) {
  std::copy(text.begin(), text.end(), payload<char>());
}

Value Value::Array() { return Allocate(Type::kArray, 0, 0); }

Value Value::Array(std::initializer_list<Value> items) {
  Value array = Allocate(Type::kArray, items.size(), sizeof(Value));
  std::uninitialized_copy(items.begin(), items.end(), array.payload<Value>());
  return array;
}

Value Value::Array(std::vector<Value> items) {
  return TakeItems(absl::MakeSpan(items));
}

Value Value::TakeItems(absl::Span<Value> items) {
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
  return TakeMembers(absl::MakeSpan(members));
}

Value Value::TakeMembers(absl::Span<Member> members) {
  const auto out_of_order = [](const Member& left, const Member& right) {
    return !KeyPrecedes(left, right);
  };
  if (std::adjacent_find(members.begin(), members.end(), out_of_order) !=
      members.end()) {
    SortByKey(members);
    // From the back, so that the last of equal keys is the one that is kept.
    const auto kept = std::unique(members.rbegin(), members.rend(),
                                  [](const Member& left, const Member& right) {
                                    return left.name == right.name;
                                  });
    members.remove_prefix(members.rend() - kept);
  }
  Value object = Allocate(Type::kObject, members.size(), sizeof(Member));
  std::uninitialized_move(members.begin(), members.end(),
                          object.payload<Member>());
  return object;
}

absl::string_view Value::type_name() const {
  static constexpr auto kNames =
      MakeEnumTable<Type>({{Type::kNull, "null"},
                           {Type::kBool, "boolean"},
                           {Type::kInt, "integer"},
                           {Type::kDouble, "number"},
                           {Type::kString, "string"},
                           {Type::kArray, "array"},
                           {Type::kObject, "object"}});
  return kNames[type()];
}

size_t Value::bytes() const {
  if (type() < Type::kString) return 8;
  if (is_string() || empty()) return size() + 2;
  size_t total = __atomic_load_n(&node_->bytes, __ATOMIC_RELAXED);
  if (total != 0) return total;
  total = size() + 1;  // Brackets and commas.
  for (const Value& item : items()) total += item.bytes();
  for (const Member& member : members())
    total += member.name.size() + 3 + member.value.bytes();
  total = std::min<size_t>(total, std::numeric_limits<uint32_t>::max());
  __atomic_store_n(&node_->bytes, total, __ATOMIC_RELAXED);
  return total;
}

const Value* Value::Find(absl::string_view key) const {
  const Value& found = (*this)[key];
  return &found != &kNull.value ? &found : nullptr;
}

const Value& Value::operator[](absl::string_view key) const {
  if (!is_object()) return kNull.value;
  if (size() > kMostToScan) return Bisect(members(), key);
  for (const Member& member : members()) {
    if (member.name.size() == key.size() &&
        SameBytes(member.name.payload<char>(), key.data(), key.size())) {
      return member.value;
    }
  }
  return kNull.value;
}

const Value& Value::item(size_t index) const {
  return index < items().size() ? items()[index] : kNull.value;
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
  const Value* const old = Find(key);
  if (old != nullptr && Interchangeable(*old, value)) return *this;
  const absl::Span<const Member> all = members();
  const size_t index =
      old != nullptr ? IndexOf(*old, all) : LowerBound(all, key);
  Member member{old != nullptr ? all[index].name : Name(key), std::move(value)};
  return Spliced(Type::kObject, all, index, old != nullptr, &member);
}

Value Value::Without(absl::string_view key) const {
  const Value* const old = Find(key);
  if (old == nullptr) return *this;
  return Spliced<Member>(Type::kObject, members(), IndexOf(*old, members()), 1,
                         nullptr);
}

Value Value::WithPath(Path path, Value value) const {
  if (path.empty()) return value;
  if (path.size() == 1) return With(path[0], std::move(value));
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

void Value::Unshare() {
  if (IsShared()) {
    *this = is_array() ? Spliced<Value>(type(), items(), 0, 0, nullptr)
                       : Spliced<Member>(type(), members(), 0, 0, nullptr);
  }
  node_->bytes = 0;
}

Value* Value::MemberToEdit(absl::string_view key) {
  const Value* const found = Find(key);
  if (found == nullptr) return nullptr;
  const size_t index = IndexOf(*found, members());
  Unshare();
  return &payload<Member>()[index].value;
}

Value* Value::ItemToEdit(size_t index) {
  if (index >= items().size()) return nullptr;
  Unshare();
  return &payload<Value>()[index];
}

bool operator==(const Value& left, const Value& right) {
  if (left.SameAs(right)) return true;
  if (left.is_int() && right.is_double()) {
    return IntEqualsDouble(left.int_, right.double_);
  }
  if (left.is_double() && right.is_int()) return right == left;
  if (left.type() != right.type() || left.size() != right.size()) return false;
  switch (left.type()) {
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
