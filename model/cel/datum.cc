#include "model/cel/datum.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/base/utf8.h"
#include "model/cel/shape.h"
#include "model/cel/text.h"
#include "model/meta/field_error.h"

namespace reckon::cel {
namespace {

using Form = Shape::Form;

constexpr int64_t kFirstSecond = -62135596800;  // Of the year 1.
constexpr int64_t kLastSecond = 253402300799;   // Of the year 9999.

// Integers compare exactly with each other, and as doubles with a double.
std::partial_ordering CompareNumbers(const Datum& left, const Datum& right) {
  const auto as_double = [](const Datum& number) {
    return number.kind() == Kind::kDouble
               ? number.as_double()
               : static_cast<double>(number.as_wide());
  };
  if (left.kind() == Kind::kDouble || right.kind() == Kind::kDouble)
    return as_double(left) <=> as_double(right);
  return left.as_wide() <=> right.as_wide();
}

bool CanBeKey(const Datum& key) { return std::is_eq(Compare(key, key)); }

struct KeyOrder {
  bool operator()(const Datum& left, const Datum& right) const {
    const std::partial_ordering order = Compare(left, right);
    return order == std::partial_ordering::unordered
               ? left.kind() < right.kind()
               : std::is_lt(order);
  }
};

Datum Mismatch(absl::string_view wanted, const Value& value) {
  return Datum::Error(absl::StrCat("invalid data, expected ", wanted, ", got ",
                                   value.type_name()));
}

}  // namespace

struct Datum::Items : std::vector<Datum> {};
struct Datum::Entries : std::map<Datum, Datum, KeyOrder> {};

Datum TooLarge() { return Datum::Error("the value is too large to build"); }

Datum Datum::Text(Kind kind, Value text) {
  Datum datum(kind, 0);
  datum.value_ = std::move(text);
  return datum;
}

Datum Datum::Timestamp(absl::Time time, int offset_minutes) {
  Datum datum(Kind::kTimestamp, absl::ToUnixSeconds(time));
  if (datum.bits_ < kFirstSecond || datum.bits_ > kLastSecond) {
    return Error("timestamp overflow");
  }
  datum.nanos_ = static_cast<int32_t>(
      absl::ToInt64Nanoseconds(time - absl::FromUnixSeconds(datum.bits_)));
  datum.offset_minutes_ = static_cast<int16_t>(offset_minutes);
  return datum;
}

absl::Time Datum::as_time() const {
  return absl::FromUnixSeconds(bits_) + absl::Nanoseconds(nanos_);
}

Datum Datum::Some(Datum content) {
  if (content.is_error()) return content;
  Datum datum(Kind::kOptional, content.weight());
  datum.built_ = std::make_shared<Datum>(std::move(content));
  return datum;
}

const Datum& Datum::content() const {
  return *static_cast<const Datum*>(built_.get());
}

Datum Datum::List(std::vector<Datum> items) {
  Datum datum(Kind::kList, 0);
  for (const Datum& item : items) datum.bits_ += item.weight();
  if (datum.weight() > kMaxWeight) return TooLarge();
  datum.built_ = std::make_shared<Items>(Items{std::move(items)});
  return datum;
}

Datum Datum::EmptyMap() {
  Datum datum(Kind::kMap, 0);
  datum.built_ = std::make_shared<Entries>();
  return datum;
}

Datum Datum::Wrap(Kind kind, std::shared_ptr<Opaque> opaque) {
  Datum datum(kind, 0);
  datum.built_ = std::move(opaque);
  return datum;
}

Datum Datum::View(const Value& value, const Shape* shape) {
  const auto view = [&](Kind kind) {
    Datum datum = Text(kind, value);
    datum.shape_ = shape;
    return datum;
  };
  if (value.is_null()) {
    return shape == nullptr || shape->nullable
               ? Datum()
               : Error("invalid data, got null for schema with nullable=false");
  }
  if (shape == nullptr) {
    if (value.is_bool()) return Bool(value.as_bool());
    if (value.is_int()) return Int(value.as_int());
    if (value.is_double()) return Double(value.as_double());
    if (value.is_string()) return view(Kind::kString);
    return view(value.is_array() ? Kind::kList : Kind::kMap);
  }
  switch (shape->form) {
    case Form::kPreserved:
      return view(Kind::kDyn);
    case Form::kIntOrString:
      if (value.is_int() || value.is_string()) return View(value);
      return Error(
          "invalid data, expected XIntOrString value to be either a string or "
          "integer");
    case Form::kBool:
      return value.is_bool() ? View(value) : Mismatch("bool", value);
    case Form::kInt:
      return value.is_int() ? View(value) : Mismatch("int", value);
    case Form::kDouble:
      return value.is_number() ? Double(value.as_double())
                               : Mismatch("float", value);
    case Form::kList:
      if (value.is_array()) return view(Kind::kList);
      return Error(
          "invalid data, expected an array for the provided schema with "
          "type=array");
    case Form::kMap:
    case Form::kObject:
      if (value.is_object()) return view(Kind::kMap);
      return Error(
          "invalid data, expected a map for the provided schema with "
          "type=object");
    default:
      return value.is_string() ? ViewText(value, *shape)
                               : Mismatch("string", value);
  }
}

Datum Datum::ViewText(const Value& value, const Shape& shape) {
  const absl::string_view text = value.as_string();
  const auto invalid = [&](absl::string_view what) {
    return Error(absl::StrCat("Invalid ", what, " ", text));
  };
  if (shape.form == Form::kString) return Text(Kind::kString, value);
  if (shape.form == Form::kBytes) {
    // Kubernetes checks the standard alphabet, yet reads the one for URLs.
    const size_t stray = text.find_first_of("+/");
    std::string bytes;
    if (stray == text.npos && absl::WebSafeBase64Unescape(text, &bytes)) {
      return Bytes(bytes);
    }
    return Error(absl::StrCat("Invalid byte formatted string ", text,
                              ": illegal base64 data at input byte ",
                              std::min(stray, text.size())));
  }
  if (shape.form == Form::kDuration) {
    const std::optional<int64_t> nanos = ParseSchemaDuration(text);
    return nanos ? Duration(*nanos) : invalid("duration");
  }
  const bool is_date = shape.form == Form::kDate;
  const std::optional<Moment> moment =
      is_date ? ParseMoment(absl::StrCat(text, "T00:00:00Z"))
              : ParseMoment(text);
  if (moment) return Timestamp(moment->time, moment->offset_minutes);
  if (is_date) return invalid("date formatted string");
  // The schema's check lets a small t or z pass. This is Go's complaint.
  const absl::string_view time = absl::ClippedSubstr(text, 10);
  return Error(absl::StrCat(
      "Invalid date-time formatted string ", text, ": parsing time ",
      Quoted(text),
      absl::StartsWith(time, "T")
          ? ": extra text: " + Quoted(absl::ClippedSubstr(time, 9))
          : absl::StrCat(R"( as "2006-01-02T15:04:05": cannot parse )",
                         Quoted(time), R"( as "T")")));
}

size_t Datum::size() const {
  switch (kind_) {
    case Kind::kString:
      return CountCodePoints(text());
    case Kind::kBytes:
      return value_.size();
    case Kind::kList:
      return is_view() ? value_.size()
                       : static_cast<Items*>(built_.get())->size();
    case Kind::kMap:
      return is_view() ? value_.size()
                       : static_cast<Entries*>(built_.get())->size();
    default:
      return 1;
  }
}

size_t Datum::weight() const {
  if (kind_ < Kind::kString || kind_ == Kind::kDuration ||
      kind_ == Kind::kTimestamp) {
    return 1;
  }
  return 1 + bits_ + value_.size() / (value_.is_string() ? kBytesPerWeight : 1);
}

Datum Datum::item(size_t index) const {
  if (!is_view()) return (*static_cast<Items*>(built_.get()))[index];
  return View(value_.item(index), shape_ ? shape_->element.get() : nullptr);
}

std::vector<Datum> Datum::items() const {
  std::vector<Datum> all(size());
  for (size_t i = 0; i < all.size(); ++i) all[i] = item(i);
  return all;
}

std::optional<Datum> Datum::Find(const Datum& key) const {
  if (!is_view()) {
    const Entries& entries = *static_cast<Entries*>(built_.get());
    const auto found = CanBeKey(key) ? entries.find(key) : entries.end();
    if (found == entries.end()) return std::nullopt;
    return found->second;
  }
  if (key.kind() != Kind::kString) {
    if (shape_ == nullptr) return std::nullopt;
    return Error("no such overload");
  }
  const bool is_object = shape_ != nullptr && shape_->form == Form::kObject;
  absl::string_view name = key.text();
  std::optional<std::string> unescaped;
  if (is_object && absl::StrContains(name, "__")) {
    unescaped = UnescapeName(name);
    if (!unescaped) return std::nullopt;
    name = *unescaped;
  }
  const Value* member = value_.Find(name);
  if (member == nullptr || (is_object && member->is_null()))
    return std::nullopt;
  if (shape_ == nullptr) return View(*member);
  const Shape* member_shape = shape_->Member(name);
  if (member_shape == nullptr) return std::nullopt;
  return View(*member, member_shape);
}

std::vector<std::pair<Datum, Datum>> Datum::entries() const {
  if (!is_view()) {
    const Entries& entries = *static_cast<Entries*>(built_.get());
    return {entries.begin(), entries.end()};
  }
  std::vector<std::pair<Datum, Datum>> all;
  for (const Member& member : value_.members()) {
    const Shape* shape = shape_ ? shape_->Member(member.key()) : nullptr;
    if (shape_ != nullptr && shape == nullptr) continue;
    Datum key = Text(Kind::kString, member.name);
    if (shape_ != nullptr && shape_->form == Form::kObject) {
      if (const auto escaped = EscapeName(member.key())) key = String(*escaped);
    }
    all.emplace_back(std::move(key), View(member.value, shape));
  }
  return all;
}

bool Datum::is_unordered() const {
  return shape_ != nullptr && shape_->list_type != Schema::ListType::kAtomic;
}

std::string Datum::IdentityOf(const Datum& item) const {
  return ItemIdentity(*shape_, item.ToValue());
}

Datum Datum::Concatenate(Datum list, const Datum& more) {
  if (list.is_unordered()) {
    std::vector<Datum> items = list.items();
    std::map<std::string, size_t> places;
    for (size_t i = 0; i < items.size(); ++i)
      places[list.IdentityOf(items[i])] = i;
    for (Datum& item : more.items()) {
      const auto [place, is_new] =
          places.emplace(list.IdentityOf(item), items.size());
      (is_new ? items.emplace_back() : items[place->second]) = std::move(item);
    }
    Datum merged = List(std::move(items));
    merged.shape_ = list.shape_;
    return merged;
  }
  if (list.built_.use_count() != 1) list = List(list.items());
  for (size_t i = 0, count = more.size(); i < count; ++i) {
    if (list.is_error() || list.weight() > kMaxWeight) return TooLarge();
    Items& items = *static_cast<Items*>(list.built_.get());
    list.bits_ += items.emplace_back(more.item(i)).weight();
  }
  return list;
}

Datum Datum::Insert(Datum map, Datum key, Datum value) {
  if (!CanBeKey(key)) {
    return Error(absl::StrCat("unsupported key type: ", KindName(key.kind())));
  }
  if (map.built_.use_count() != 1) {
    Datum copy = EmptyMap();
    for (auto& [old_key, old_value] : map.entries()) {
      copy = Insert(std::move(copy), std::move(old_key), std::move(old_value));
      if (copy.is_error()) return copy;
    }
    map = std::move(copy);
  }
  map.bits_ += key.weight() + value.weight();
  if (map.weight() > kMaxWeight) return TooLarge();
  static_cast<Entries*>(map.built_.get())
      ->insert_or_assign(std::move(key), std::move(value));
  return map;
}

Value Datum::ToValue() const {
  switch (kind_) {
    case Kind::kNull:
      return {};
    case Kind::kBool:
      return is_true();
    case Kind::kInt:
      return bits_;
    case Kind::kUint:
      return bits_ >= 0 ? Value(bits_) : Value(static_cast<double>(as_uint()));
    case Kind::kDouble:
      return std::isfinite(as_double()) ? Value(as_double())
                                        : Value(*ToText(*this));
    case Kind::kBytes:
      return absl::Base64Escape(text());
    case Kind::kOptional:
      return has_content() ? content().ToValue() : Value();
    default:
      break;
  }
  if (!value_.is_null()) return value_;
  if (kind_ == Kind::kList) {
    std::vector<Value> values;
    for (const Datum& item : items()) values.push_back(item.ToValue());
    return Value::Array(std::move(values));
  }
  if (kind_ != Kind::kMap) return *ToText(*this);
  std::vector<Member> members;
  for (const auto& [key, value] : entries()) {
    members.push_back({*ToText(key), value.ToValue()});
  }
  return Value::Object(std::move(members));
}

bool Datum::EqualsList(const Datum& other) const {
  const size_t count = size();
  if (!is_unordered()) {
    for (size_t i = 0; i < count; ++i) {
      if (item(i) != other.item(i)) return false;
    }
    return true;
  }
  std::map<std::string, Datum> own;
  for (const Datum& item : items()) own[IdentityOf(item)] = item;
  for (const Datum& item : other.items()) {
    const auto found = own.find(IdentityOf(item));
    if (found == own.end() || found->second != item) return false;
  }
  return true;
}

bool Datum::EqualsMap(const Datum& other) const {
  if (shape_ == nullptr || shape_->form != Form::kObject || !other.is_view()) {
    for (const auto& [key, value] : entries()) {
      if (other.Find(key) != value) return false;
    }
    return true;
  }
  // A null field counts as absent, and one that the schema lacks as raw JSON.
  for (const Member& member : value_.members()) {
    const Value* theirs = other.value_.Find(member.key());
    const Shape* shape = shape_->Member(member.key());
    if (shape == nullptr) {
      if (theirs != nullptr && member.value != *theirs) return false;
    } else if (member.value.is_null() || theirs == nullptr ||
               theirs->is_null()) {
      if (member.value != (theirs == nullptr ? Value() : *theirs)) return false;
    } else if (View(member.value, shape) != View(*theirs, shape)) {
      return false;
    }
  }
  return true;
}

bool operator==(const Datum& left, const Datum& right) {
  if (left.kind_ != right.kind_) return std::is_eq(Compare(left, right));
  switch (left.kind_) {
    case Kind::kNull:
      return true;
    case Kind::kError:
      return false;
    case Kind::kType:
    case Kind::kDyn:
      return left.value_ == right.value_;
    case Kind::kOptional:
      return left.has_content() == right.has_content() &&
             (!left.has_content() || left.content() == right.content());
    case Kind::kList:
    case Kind::kMap:
      // Not even one shared value need equal itself: a part of it may no longer
      // fit its schema.
      if (left.size() != right.size()) return false;
      return left.kind_ == Kind::kList ? left.EqualsList(right)
                                       : left.EqualsMap(right);
    default:
      return left.kind_ >= Kind::kUrl
                 ? left.as<Opaque>().Equals(right.as<Opaque>())
                 : std::is_eq(Compare(left, right));
  }
}

std::partial_ordering Compare(const Datum& left, const Datum& right) {
  if (left.is_number() && right.is_number()) return CompareNumbers(left, right);
  if (left.kind() != right.kind()) return std::partial_ordering::unordered;
  switch (left.kind()) {
    case Kind::kBool:
    case Kind::kDuration:
      return left.as_int() <=> right.as_int();
    case Kind::kString:
    case Kind::kBytes:
      return left.text().compare(right.text()) <=> 0;
    case Kind::kTimestamp:
      return (left.as_time() > right.as_time()) <=>
             (left.as_time() < right.as_time());
    default:
      return std::partial_ordering::unordered;
  }
}

std::optional<std::string> ToText(const Datum& datum) {
  switch (datum.kind()) {
    case Kind::kNull:
      return "null";
    case Kind::kBool:
      return datum.is_true() ? "true" : "false";
    case Kind::kInt:
      return absl::StrCat(datum.as_int());
    case Kind::kUint:
      return absl::StrCat(datum.as_uint());
    case Kind::kDouble:
      return FormatDouble(datum.as_double());
    case Kind::kString:
    case Kind::kBytes:
    case Kind::kType:
      return std::string(datum.text());
    case Kind::kDuration:
      return FormatSeconds(datum.as_int());
    case Kind::kTimestamp:
      return FormatMoment({datum.as_time(), datum.offset_minutes()});
    default:
      if (datum.kind() < Kind::kUrl || datum.kind() > Kind::kCidr)
        return std::nullopt;
      return datum.as<Opaque>().ToString();
  }
}

}  // namespace reckon::cel
