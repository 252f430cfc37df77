#include <google/protobuf/stubs/common.h>

#include <charconv>
#include <cmath>
#include <ostream>

#include "absl/strings/str_cat.h"
#include "model/json.h"

namespace reckon {
namespace {

void AppendEscape(unsigned char byte, std::string& out) {
  constexpr absl::string_view kSpecial = "\"\\\b\f\n\r\t";
  if (const size_t index = kSpecial.find(byte); index != kSpecial.npos) {
    out += '\\';
    out += "\"\\bfnrt"[index];
  } else {
    absl::StrAppend(&out, "\\u", absl::Hex(byte, absl::kZeroPad4));
  }
}

void AppendEscaped(absl::string_view utf8, std::string& out) {
  size_t plain = 0;
  for (size_t i = 0; i < utf8.size(); ++i) {
    const unsigned char byte = utf8[i];
    if (byte >= 0x20 && byte != '"' && byte != '\\') continue;
    out.append(utf8.data() + plain, i - plain);
    AppendEscape(byte, out);
    plain = i + 1;
  }
  out.append(utf8.data() + plain, utf8.size() - plain);
}

void AppendDouble(double number, std::string& out) {
  if (!std::isfinite(number)) {
    out += "null";
    return;
  }
  if (number == 0) number = 0;  // -0 equals 0, so both print alike.
  const double size = std::abs(number);
  const bool scientific = size != 0 && (size < 1e-6 || size >= 1e21);
  char digits[40];
  if (!scientific && (number >= 0x1p63 || number < -0x1p63)) {
    // Go pads the shortest digits with zeros, where C++ writes the exact ones.
    const std::string shortest(digits,
                               std::to_chars(digits, std::end(digits), size,
                                             std::chars_format::scientific)
                                   .ptr);
    const size_t exponent = shortest.find('e');
    std::string whole = shortest.substr(0, exponent);
    std::erase(whole, '.');
    whole.resize(std::stoi(shortest.substr(exponent + 1)) + 1, '0');
    out += number < 0 ? "-" + whole : whole;
    return;
  }
  char* end = std::to_chars(digits, std::end(digits), number,
                            scientific ? std::chars_format::scientific
                                       : std::chars_format::fixed)
                  .ptr;
  // Go writes 1e-07 as 1e-7.
  if (scientific && end[-3] == '-' && end[-2] == '0') {
    end[-2] = end[-1];
    --end;
  }
  out.append(digits, end);
}

// `indent` 0 is compact.
void Append(const Value& value, int indent, int depth, std::string& out) {
  const auto new_line = [&](int level) {
    if (indent == 0) return;
    out += '\n';
    out.append(static_cast<size_t>(indent) * level, ' ');
  };
  switch (value.type()) {
    case Value::Type::kNull:
      out += "null";
      return;
    case Value::Type::kBool:
      out += value.as_bool() ? "true" : "false";
      return;
    case Value::Type::kInt:
      absl::StrAppend(&out, value.as_int());
      return;
    case Value::Type::kDouble:
      AppendDouble(value.as_double(), out);
      return;
    case Value::Type::kString:
      AppendJsonString(value.as_string(), out);
      return;
    case Value::Type::kArray:
    case Value::Type::kObject:
      break;
  }
  out += value.is_array() ? '[' : '{';
  for (size_t i = 0; i < value.size(); ++i) {
    if (i > 0) out += ',';
    new_line(depth + 1);
    if (value.is_array()) {
      Append(value.items()[i], indent, depth + 1, out);
      continue;
    }
    AppendJsonString(value.members()[i].key(), out);
    out += indent == 0 ? ":" : ": ";
    Append(value.members()[i].value, indent, depth + 1, out);
  }
  if (!value.empty()) new_line(depth);
  out += value.is_array() ? ']' : '}';
}

}  // namespace

void AppendJsonString(absl::string_view text, std::string& out) {
  out += '"';
  while (true) {
    const size_t valid = google::protobuf::internal::UTF8SpnStructurallyValid(
        {text.data(), text.size()});
    AppendEscaped(text.substr(0, valid), out);
    if (valid == text.size()) break;
    out += "\uFFFD";
    text.remove_prefix(valid + 1);
  }
  out += '"';
}

void AppendJson(const Value& value, std::string& out) {
  Append(value, 0, 0, out);
}

std::string ToJson(const Value& value) { return ToIndentedJson(value, 0); }

std::string ToIndentedJson(const Value& value, int indent) {
  std::string out;
  Append(value, indent, 0, out);
  return out;
}

std::ostream& operator<<(std::ostream& out, const Value& value) {
  return out << ToJson(value);
}

}  // namespace reckon
