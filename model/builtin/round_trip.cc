#include "model/builtin/round_trip.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "model/base/complaint_limits.h"
#include "model/base/go_format.h"
#include "model/base/timestamp.h"
#include "model/builtin/go_text.h"
#include "model/json.h"
#include "model/meta/quantity.h"

namespace reckon {
namespace {

using Type = Schema::Type;

// A step from the root, kept on the stack so that paths cost nothing until an
// error needs one.
struct Place {
  const Place* parent = nullptr;
  const Schema* owner = nullptr;  // The struct, if this is a field.
  absl::string_view key;
  std::optional<size_t> index;
};

// "spec.ports[0].name", or with `fields_only`, "spec.ports.name".
std::string PathOf(const Place& place, bool fields_only) {
  if (place.parent == nullptr) return "";
  std::string path = PathOf(*place.parent, fields_only);
  if (fields_only && place.owner == nullptr) return path;
  if (place.index) return absl::StrCat(path, "[", *place.index, "]");
  return ClippedPath(
      absl::StrCat(path, path.empty() ? "" : ".", ClippedPath(place.key)));
}

absl::Status WrongType(absl::string_view found, absl::string_view go_type,
                       const Place& place) {
  const Place* field = &place;
  while (field != nullptr && field->owner == nullptr) field = field->parent;
  std::string target = "value";
  if (field != nullptr) {
    const std::string& owner = field->owner->go_type;
    target = absl::StrCat("struct field ", owner.substr(owner.find('.') + 1),
                          ".", PathOf(*field, /*fields_only=*/true));
  }
  return absl::InvalidArgumentError(absl::StrCat("json: cannot unmarshal ",
                                                 found, " into Go ", target,
                                                 " of type ", go_type));
}

// `value` itself if it already is this text.
Value Respelled(const Value& value, absl::string_view text) {
  return value.is_string() && value.as_string() == text ? value : Value(text);
}

bool IsOmitted(const Schema::Field& field, const Value& value) {
  if (field.omit_zero && value.is_null()) return true;
  if (!field.omit_empty) return false;
  if (field.pointer) return value.is_null();
  // A named schema is a Go struct, which is never empty.
  return field.schema->name.empty() && value.empty() && !value.as_bool() &&
         value.as_double() == 0;
}

bool IsOmittedWhenAbsent(const Schema::Field& field) {
  return field.omit_zero ||
         (field.omit_empty && (field.pointer || field.schema->name.empty()));
}

// Whether the object has the fields of a canonical one and no others, with none
// made null.
bool IsRevision(const Value& object, const Value& canonical,
                const Schema& schema) {
  return !object.members().empty() &&
         std::equal(object.members().begin(), object.members().end(),
                    canonical.members().begin(), canonical.members().end(),
                    [&](const Member& now, const Member& before) {
                      return now.name.SameAs(before.name) &&
                             (now.value.SameAs(before.value) ||
                              (!now.value.is_null() &&
                               schema.FindField(now.key()) != nullptr));
                    });
}

// Rebuilds an object member by member, and copies only once one differs.
class MemberCollector {
 public:
  explicit MemberCollector(const Value& original) : original_(original) {}

  void Add(const Value& name, Value value) {
    const absl::Span<const Member> members = original_.members();
    if (changed_.empty()) {
      if (same_ < members.size() && members[same_].value.SameAs(value) &&
          (members[same_].name.SameAs(name) || members[same_].name == name)) {
        ++same_;
        return;
      }
      changed_.reserve(members.size() + 1);
      changed_.assign(members.begin(), members.begin() + same_);
    }
    changed_.push_back({name, std::move(value)});
  }

  Value Finish() && {
    if (changed_.empty()) {
      if (original_.is_object() && same_ == original_.size()) return original_;
      const absl::Span<const Member> kept = original_.members().first(same_);
      changed_.assign(kept.begin(), kept.end());
    }
    return Value::Object(std::move(changed_));
  }

 private:
  const Value& original_;
  size_t same_ = 0;
  std::vector<Member> changed_;
};

// Like Go, goes on after a wrong type, and reports the first one unless a type
// that decodes itself fails.
class Decoder {
 public:
  explicit Decoder(std::vector<std::string>* unknown_fields)
      : unknown_fields_(unknown_fields) {}

  // Null reads as Go's zero value.
  Value Decode(const Value& value, const Schema& schema, const Value& canonical,
               const Place& place);

  absl::Status status() const { return fatal_.ok() ? mismatch_ : fatal_; }

 private:
  Value Struct(const Value& value, const Schema& schema, const Value& canonical,
               const Place& place);
  Value Revised(const Value& value, const Schema& schema,
                const Value& canonical, const Place& place);
  Value Map(const Value& value, const Schema& schema, const Value& canonical,
            const Place& place);
  Value List(const Value& value, const Schema& items, const Value& canonical,
             const Place& place);
  Value Integer(const Value& value, absl::string_view go_type,
                const Place& place);
  Value Bytes(const Value& value, const Place& place);
  Value IntOrString(const Value& value, const Place& place);
  Value Time(const Value& value, const Schema& schema, const Place& place);
  Value Amount(const Value& value);
  Value SchemaUnion(const Value& value, const Schema& schema,
                    const Value& canonical, const Place& place);

  Value Mismatch(absl::string_view found, absl::string_view go_type,
                 const Place& place) {
    if (mismatch_.ok()) mismatch_ = WrongType(found, go_type, place);
    return nullptr;
  }
  Value Fail(const absl::Status& status) {
    fatal_.Update(status);
    return nullptr;
  }

  std::vector<std::string>* unknown_fields_;
  absl::Status mismatch_;
  absl::Status fatal_;
};

Value Decoder::Decode(const Value& value, const Schema& schema,
                      const Value& canonical, const Place& place) {
  if (!value.is_null() && value.SameAs(canonical)) return value;
  switch (schema.type) {
    case Type::kObject:
      if (!value.is_object() && !value.is_null()) break;
      return schema.additional != nullptr
                 ? Map(value, schema, canonical, place)
                 : Struct(value, schema, canonical, place);
    case Type::kArray:
      if (!value.is_array() && !value.is_null()) break;
      return List(value, *schema.items, canonical, place);
    case Type::kString:
      if (!schema.name.empty()) return Time(value, schema, place);
      if (!schema.format.empty()) return Bytes(value, place);
      if (!value.is_string() && !value.is_null()) break;
      return value.is_null() ? Value("") : value;
    case Type::kInteger:
      return Integer(value, schema.go_type, place);
    case Type::kIntOrString:
      return value.is_string() ? value : IntOrString(value, place);
    case Type::kNumber:
      if (!value.is_number() && !value.is_null()) break;
      return value.is_null() ? Value(0) : value;
    case Type::kBoolean:
      if (!value.is_bool() && !value.is_null()) break;
      return value.as_bool();
    case Type::kAny:
      if (schema.format == "quantity") return Amount(value);
      if (schema.items == nullptr) return value;
      return SchemaUnion(value, schema, canonical, place);
  }
  return Mismatch(GoJsonTypeName(value), schema.go_type, place);
}

Value Decoder::Struct(const Value& value, const Schema& schema,
                      const Value& canonical, const Place& place) {
  if (IsRevision(value, canonical, schema))
    return Revised(value, schema, canonical, place);
  MemberCollector result(value);
  auto field = schema.fields.begin();
  const auto pass_absent_field = [&] {
    if (!IsOmittedWhenAbsent(*field)) {
      const bool is_nil = field->pointer || field->schema->format == "byte";
      result.Add(
          Value::Name(field->name),
          is_nil ? Value() : Decode(nullptr, *field->schema, nullptr, place));
    }
    ++field;
  };
  for (const Member& member : value.members()) {
    while (field != schema.fields.end() && field->name < member.key()) {
      pass_absent_field();
    }
    const Place here = {&place, &schema, member.key()};
    if (field == schema.fields.end() || field->name != member.key()) {
      if (unknown_fields_ != nullptr &&
          unknown_fields_->size() < kMaxComplaints) {
        unknown_fields_->push_back(PathOf(here, /*fields_only=*/false));
      }
    } else if (member.value.is_null()) {
      pass_absent_field();
    } else {
      Value decoded =
          Decode(member.value, *field->schema, canonical[member.key()], here);
      if (!IsOmitted(*field, decoded)) {
        result.Add(member.name, std::move(decoded));
      }
      ++field;
    }
  }
  while (field != schema.fields.end()) pass_absent_field();
  return std::move(result).Finish();
}

// As Struct, for a revision: what is missing from it is rightly missing.
Value Decoder::Revised(const Value& value, const Schema& schema,
                       const Value& canonical, const Place& place) {
  Value result = value;
  for (size_t i = 0; i < value.size(); ++i) {
    const Member& member = value.members()[i];
    const Value& before = canonical.members()[i].value;
    if (member.value.SameAs(before)) continue;
    const Schema::Field& field = *schema.FindField(member.key());
    Value decoded = Decode(member.value, *field.schema, before,
                           {&place, &schema, member.key()});
    if (IsOmitted(field, decoded)) {
      result = result.Without(member.key());
    } else if (!decoded.SameAs(member.value)) {
      result = result.With(member.key(), std::move(decoded));
    }
  }
  return result;
}

// Storage keeps no empty map or list, so each comes back as null.
Value Decoder::Map(const Value& value, const Schema& schema,
                   const Value& canonical, const Place& place) {
  if (value.empty()) return nullptr;
  MemberCollector result(value);
  for (const Member& member : value.members()) {
    result.Add(member.name,
               Decode(member.value, *schema.additional, canonical[member.key()],
                      {&place, nullptr, member.key()}));
  }
  return std::move(result).Finish();
}

Value Decoder::List(const Value& value, const Schema& items,
                    const Value& canonical, const Place& place) {
  if (value.empty()) return nullptr;
  std::vector<Value> changed;
  for (size_t i = 0; i < value.size(); ++i) {
    Value item = Decode(value.item(i), items, canonical.item(i),
                        {.parent = &place, .index = i});
    if (item.SameAs(value.item(i))) continue;
    if (changed.empty()) {
      changed.assign(value.items().begin(), value.items().end());
    }
    changed[i] = std::move(item);
  }
  return changed.empty() ? value : Value::Array(std::move(changed));
}

Value Decoder::Integer(const Value& value, absl::string_view go_type,
                       const Place& place) {
  if (value.is_null()) return 0;
  if (!value.is_number())
    return Mismatch(GoJsonTypeName(value), go_type, place);
  const bool fits =
      go_type == "int64" ||
      (go_type == "int32" ? std::in_range<int32_t>(value.as_int())
                          : std::in_range<uint8_t>(value.as_int()));
  if (value.is_int() && fits) return value;
  // Go quotes the number as it was sent, where 1.0 is no integer.
  std::string literal = ToJson(value);
  const bool was_fraction = value.is_double() && literal.size() < 19;
  if (was_fraction && literal.find_first_of(".e") == std::string::npos) {
    literal += ".0";
  }
  return Mismatch(absl::StrCat("number ", literal), go_type, place);
}

Value Decoder::Bytes(const Value& value, const Place& place) {
  if (value.is_array()) {
    std::string bytes;
    for (const Value& item : value.items()) {
      bytes += static_cast<char>(Integer(item, "uint8", place).as_int());
    }
    return absl::Base64Escape(bytes);
  }
  if (!value.is_string() && !value.is_null()) {
    return Mismatch(GoJsonTypeName(value), "[]uint8", place);
  }
  const absl::StatusOr<std::string> text = CanonicalBase64(value.as_string());
  mismatch_.Update(text.status());
  return text.ok() ? Respelled(value, *text) : nullptr;
}

Value Decoder::IntOrString(const Value& value, const Place& place) {
  Decoder inner(nullptr);
  Value number = inner.Integer(value, "int32", place);
  fatal_.Update(inner.status());
  return number;
}

Value Decoder::Time(const Value& value, const Schema& schema,
                    const Place& place) {
  if (value.is_null()) return value;
  if (!value.is_string()) {
    return Fail(WrongType(GoJsonTypeName(value), "string", place));
  }
  const bool micro = schema.format == "micro-time";
  // The start of the year 1.
  constexpr absl::Time kGoZeroTime = absl::FromUnixSeconds(-62135596800);
  const absl::StatusOr<absl::Time> time = ParseGoTime(value.as_string(), micro);
  if (!time.ok()) return Fail(time.status());
  if (*time == kGoZeroTime) return nullptr;
  return Respelled(
      value, micro ? FormatMicroTimestamp(*time) : FormatTimestamp(*time));
}

Value Decoder::Amount(const Value& value) {
  if (value.is_null()) return "0";
  const absl::StatusOr<Quantity> quantity =
      value.is_string()
          ? Quantity::Parse(absl::StripAsciiWhitespace(value.as_string()))
          : Quantity::Parse(ToJson(value));
  if (!quantity.ok()) return Fail(quantity.status());
  return Respelled(value, quantity->ToString());
}

Value Decoder::SchemaUnion(const Value& value, const Schema& schema,
                           const Value& canonical, const Place& place) {
  // These decode afresh: paths start again, and unknown fields go unreported.
  Decoder inner(nullptr);
  Value result;
  if (value.is_object()) {
    result = inner.Decode(value, *schema.items, canonical, {});
  } else if (schema.format == "schema-or-bool") {
    if (value.is_bool()) return value;
    return Fail(absl::InvalidArgumentError("boolean or JSON schema expected"));
  } else if (value.is_array()) {
    const Schema& items = schema.format == "schema-or-array"
                              ? *schema.items
                              : *schema.items->MemberSchema("required")->items;
    result = inner.List(value, items, canonical, {});
  }
  fatal_.Update(inner.status());
  return result;
}

}  // namespace

absl::StatusOr<Value> RoundTrip(const Value& value, const Schema& schema,
                                const Value& canonical,
                                std::vector<std::string>* unknown_fields) {
  Decoder decoder(unknown_fields);
  Value result = decoder.Decode(value, schema, canonical, {});
  if (absl::Status status = decoder.status(); !status.ok()) return status;
  return result;
}

}  // namespace reckon
