#include "model/meta/field_error.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/base/complaint_limits.h"
#include "model/base/enum_table.h"
#include "model/json.h"

namespace reckon {
namespace {

struct Wording {
  absl::string_view reason;
  absl::string_view summary;
};

const Wording& WordingOf(FieldError::Type type) {
  static constexpr auto kWordings = MakeEnumTable<FieldError::Type, Wording>(
      {{FieldError::Type::kRequired, {"FieldValueRequired", "Required value"}},
       {FieldError::Type::kInvalid, {"FieldValueInvalid", "Invalid value"}},
       {FieldError::Type::kTypeInvalid,
        {"FieldValueTypeInvalid", "Invalid value"}},
       {FieldError::Type::kNotSupported,
        {"FieldValueNotSupported", "Unsupported value"}},
       {FieldError::Type::kNotFound, {"FieldValueNotFound", "Not found"}},
       {FieldError::Type::kDuplicate,
        {"FieldValueDuplicate", "Duplicate value"}},
       {FieldError::Type::kForbidden, {"FieldValueForbidden", "Forbidden"}},
       {FieldError::Type::kTooLong, {"FieldValueTooLong", "Too long"}},
       {FieldError::Type::kTooMany, {"FieldValueTooMany", "Too many"}},
       {FieldError::Type::kInternal, {"InternalError", "Internal error"}}});
  return kWordings[type];
}

// Each of a thousand errors may repeat one large value, or one long list of
// choices.
constexpr size_t kMaxRepeatedBytes = 16 << 10;

// A large value is left out and not cut short, since the part of a Secret's
// value would not be recognised and hidden.
std::optional<std::string> Printed(const Value& value) {
  if (value.bytes() > kMaxRepeatedBytes) return std::nullopt;
  return value.is_string() ? Quoted(value.as_string()) : ToJson(value);
}

}  // namespace

FieldPath FieldPath::Child(absl::string_view name) const {
  return FieldPath(ClippedPath(
      absl::StrCat(text_, text_.empty() ? "" : ".", ClippedPath(name))));
}

FieldPath FieldPath::Index(size_t index) const {
  return FieldPath(absl::StrCat(text_, "[", index, "]"));
}

FieldPath FieldPath::Key(absl::string_view key) const {
  return FieldPath(
      ClippedPath(absl::StrCat(text_, "[", ClippedPath(key), "]")));
}

FieldError FieldError::Required(const FieldPath& path,
                                absl::string_view detail) {
  return {Type::kRequired, path.text(), std::nullopt, std::string(detail)};
}

FieldError FieldError::Invalid(const FieldPath& path, const Value& value,
                               absl::string_view detail) {
  return {Type::kInvalid, path.text(), Printed(value), std::string(detail)};
}

FieldError FieldError::TypeInvalid(const FieldPath& path, const Value& value,
                                   absl::string_view detail) {
  return {Type::kTypeInvalid, path.text(), Printed(value), std::string(detail)};
}

FieldError FieldError::NotSupported(
    const FieldPath& path, const Value& value,
    absl::Span<const absl::string_view> supported) {
  std::string detail;
  for (size_t i = 0; i < supported.size(); ++i) {
    absl::StrAppend(&detail, i == 0 ? "supported values: " : ", ");
    if (detail.size() + supported[i].size() > kMaxRepeatedBytes) {
      absl::StrAppend(&detail, "and ", supported.size() - i, " more");
      break;
    }
    detail += Quoted(supported[i]);
  }
  return {Type::kNotSupported, path.text(), Printed(value), detail};
}

FieldError FieldError::NotFound(const FieldPath& path, const Value& value) {
  return {Type::kNotFound, path.text(), Printed(value), ""};
}

FieldError FieldError::Duplicate(const FieldPath& path, const Value& value) {
  return {Type::kDuplicate, path.text(), Printed(value), ""};
}

FieldError FieldError::Forbidden(const FieldPath& path,
                                 absl::string_view detail) {
  return {Type::kForbidden, path.text(), std::nullopt, std::string(detail)};
}

FieldError FieldError::TooLong(const FieldPath& path, int64_t max_bytes) {
  return {Type::kTooLong, path.text(), std::nullopt,
          absl::StrCat("may not be more than ", max_bytes,
                       max_bytes == 1 ? " byte" : " bytes")};
}

FieldError FieldError::TooMany(const FieldPath& path, int64_t actual,
                               int64_t max) {
  return {
      Type::kTooMany, path.text(), absl::StrCat(actual),
      absl::StrCat("must have at most ", max, max == 1 ? " item" : " items")};
}

absl::string_view FieldError::reason() const { return WordingOf(type).reason; }

std::string FieldError::Body() const {
  std::string body(WordingOf(type).summary);
  if (value.has_value()) absl::StrAppend(&body, ": ", *value);
  if (!detail.empty()) absl::StrAppend(&body, ": ", detail);
  return body;
}

std::string FieldError::ToString() const {
  return absl::StrCat(path.empty() ? "<nil>" : path, ": ", Body());
}

std::string Quoted(absl::string_view text) {
  constexpr absl::string_view kSpecial = "\"\\\a\b\f\n\r\t\v";
  std::string out = "\"";
  for (const unsigned char byte : text) {
    if (const size_t index = kSpecial.find(byte); index != kSpecial.npos) {
      out += '\\';
      out += "\"\\abfnrtv"[index];
    } else if (byte < 0x20 || byte == 0x7f) {
      absl::StrAppend(&out, "\\x", absl::Hex(byte, absl::kZeroPad2));
    } else {
      out += static_cast<char>(byte);
    }
  }
  return out + '"';
}

std::string JoinMessages(absl::Span<const std::string> messages) {
  std::set<absl::string_view> seen;
  std::vector<absl::string_view> distinct;
  for (const std::string& message : messages) {
    if (seen.insert(message).second) distinct.push_back(message);
  }
  const std::string joined = absl::StrJoin(distinct, ", ");
  return distinct.size() > 1 ? absl::StrCat("[", joined, "]") : joined;
}

}  // namespace reckon
