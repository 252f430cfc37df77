// What an expression computes with.

#ifndef RECKON_MODEL_CEL_DATUM_H_
#define RECKON_MODEL_CEL_DATUM_H_

#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "model/cel/type.h"
#include "model/value.h"

namespace reckon::cel {

// A library's own value, such as a URL.
class Opaque {
 public:
  virtual ~Opaque() = default;
  virtual std::string ToString() const = 0;
  // `other` is of the same class.
  virtual bool Equals(const Opaque& other) const {
    return ToString() == other.ToString();
  }
};

// A CEL value, or the error that stands in for one. Copying is O(1). A list or
// map from an object is a view of its Value, whose parts are converted only as
// they are read.
class Datum {
 public:
  Datum() = default;  // null
  static Datum Bool(bool flag) { return {Kind::kBool, flag}; }
  static Datum Int(int64_t number) { return {Kind::kInt, number}; }
  static Datum Uint(uint64_t number) {
    return {Kind::kUint, static_cast<int64_t>(number)};
  }
  static Datum Double(double number) {
    return {Kind::kDouble, std::bit_cast<int64_t>(number)};
  }
  static Datum Duration(int64_t nanos) { return {Kind::kDuration, nanos}; }
  // An error outside the years 1 to 9999. The offset shows only in its text.
  static Datum Timestamp(absl::Time time, int offset_minutes = 0);
  static Datum String(absl::string_view text) {
    return Text(Kind::kString, text);
  }
  static Datum Bytes(absl::string_view bytes) {
    return Text(Kind::kBytes, bytes);
  }
  static Datum Error(absl::string_view message) {
    return Text(Kind::kError, message);
  }
  static Datum TypeOf(Kind kind) { return Text(Kind::kType, KindName(kind)); }
  static Datum None() { return {Kind::kOptional, 0}; }
  static Datum Some(Datum content);
  static Datum List(std::vector<Datum> items);
  static Datum EmptyMap();
  static Datum Wrap(Kind kind, std::shared_ptr<Opaque> opaque);
  // Reads `value` as `shape` describes it, or without one as plain JSON. The
  // shape must outlive the result.
  static Datum View(const Value& value, const Shape* shape = nullptr);

  Kind kind() const { return kind_; }
  bool is_error() const { return kind_ == Kind::kError; }
  bool is_true() const { return kind_ == Kind::kBool && bits_ != 0; }
  bool is_false() const { return kind_ == Kind::kBool && bits_ == 0; }
  bool is_number() const {
    return kind_ >= Kind::kInt && kind_ <= Kind::kDouble;
  }

  // Whether it is a list or a map that a schema describes.
  bool has_schema() const { return shape_ != nullptr && kind_ != Kind::kDyn; }

  // Each of these needs the right kind.
  int64_t as_int() const { return bits_; }  // Or a duration's nanoseconds.
  uint64_t as_uint() const { return static_cast<uint64_t>(bits_); }
  // Any integer, signed or not.
  __int128 as_wide() const {
    return kind_ == Kind::kUint ? __int128{as_uint()} : __int128{bits_};
  }
  double as_double() const { return std::bit_cast<double>(bits_); }
  absl::Time as_time() const;
  int offset_minutes() const { return offset_minutes_; }
  // Of a string, bytes, a type or an error.
  absl::string_view text() const { return value_.as_string(); }
  bool has_content() const { return built_ != nullptr; }  // Of an optional.
  const Datum& content() const;
  template <typename Class>
  const Class& as() const {
    return static_cast<const Class&>(*static_cast<Opaque*>(built_.get()));
  }

  // Code points, bytes, items or entries; 1 for anything else.
  size_t size() const;
  // Of a list.
  Datum item(size_t index) const;
  std::vector<Datum> items() const;
  // Of a map. Entries come in order of key.
  std::optional<Datum> Find(const Datum& key) const;
  std::vector<std::pair<Datum, Datum>> entries() const;

  // These reuse the storage of a list or map that nothing else refers to.
  // Onto a set or a map list, concatenation merges.
  static Datum Concatenate(Datum list, const Datum& more);
  // Replaces the entry with an equal key.
  static Datum Insert(Datum map, Datum key, Datum value);

  // Roughly the steps that visiting all of it takes.
  size_t weight() const;

  // As JSON; what JSON lacks becomes text.
  Value ToValue() const;

  // Numbers compare by value across kinds. A set or map list on the left
  // ignores order.
  friend bool operator==(const Datum& left, const Datum& right);

 private:
  struct Items;
  struct Entries;

  Datum(Kind kind, int64_t bits) : kind_(kind), bits_(bits) {}
  static Datum Text(Kind kind, Value text);
  static Datum ViewText(const Value& value, const Shape& shape);
  bool is_view() const { return built_ == nullptr; }
  bool is_unordered() const;
  // What identifies an item of this set or map list.
  std::string IdentityOf(const Datum& item) const;
  bool EqualsList(const Datum& other) const;
  bool EqualsMap(const Datum& other) const;

  Kind kind_ = Kind::kNull;
  int16_t offset_minutes_ = 0;
  int32_t nanos_ = 0;
  int64_t bits_ = 0;  // A scalar, or the weight of what was built.
  const Shape* shape_ = nullptr;
  Value value_;
  std::shared_ptr<void> built_;  // Items, Entries, a Datum or an Opaque.
};

// Unordered for a NaN, and for kinds that have no order between them.
std::partial_ordering Compare(const Datum& left, const Datum& right);

// What `string(x)` gives; nothing for a kind that has no text.
std::optional<std::string> ToText(const Datum& datum);

// The error for a string, list or map beyond kMaxWeight. Costs alone would not
// stop an expression that doubles one again and again.
inline constexpr size_t kMaxWeight = 1 << 21;
inline constexpr size_t kBytesPerWeight = 16;
Datum TooLarge();

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_DATUM_H_
