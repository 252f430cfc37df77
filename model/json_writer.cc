#include <google/protobuf/stubs/common.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <ostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "model/json.h"

namespace reckon {
namespace {

// Whether any of eight bytes is a quote, a backslash, a control character or
// not ASCII.
bool HasSpecialByte(uint64_t bytes) {
  constexpr uint64_t kEach = 0x0101010101010101;
  return ((bytes | (bytes - kEach * ' ') | ((bytes ^ kEach * '"') - kEach) |
           ((bytes ^ kEach * '\\') - kEach)) &
          kEach * 0x80) != 0;
}

template <typename Word>
uint64_t CopyWord(const char* from, char* to) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  std::memcpy(to, &word, sizeof word);
  return word;
}

// Copies the text in words, which may overlap, and says whether it is plain.
[[gnu::always_inline]] inline bool CopyPlain(absl::string_view text, char* to) {
  const char* const from = text.data();
  const size_t size = text.size();
  if (size >= 8) {
    for (size_t i = 0; i + 8 < size; i += 8) {
      if (HasSpecialByte(CopyWord<uint64_t>(from + i, to + i))) return false;
    }
    return !HasSpecialByte(CopyWord<uint64_t>(from + size - 8, to + size - 8));
  }
  if (size >= 4) {
    return !HasSpecialByte(CopyWord<uint32_t>(from, to) << 32 |
                           CopyWord<uint32_t>(from + size - 4, to + size - 4));
  }
  uint64_t bytes = 0x2020202020202020;
  for (size_t i = 0; i < size; ++i)
    bytes = bytes << 8 | CopyWord<uint8_t>(from + i, to + i);
  return !HasSpecialByte(bytes);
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

// Gathers text in a buffer of its own, since appending each token to a string
// costs more than making it. Methods take the buffer's next free byte and give
// the new one, so that it stays in a register.
class Writer {
 public:
  // `indent` 0 is compact.
  Writer(int indent, std::string& out) : indent_(indent), out_(out) {}

  void Write(const Value& value) { Flush(Any(value, 0, buffer_)); }
  void Write(absl::string_view text) { Flush(String(text, buffer_)); }

 private:
  // The most that may be written after one call of Room.
  static constexpr size_t kRoom = 128;
  static constexpr size_t kCapacity = 8 << 10;

  [[gnu::noinline]] char* Flush(char* next) {
    out_.append(buffer_, next - buffer_);
    return buffer_;
  }

  char* Room(char* next) {
    return next > buffer_ + kCapacity - kRoom ? Flush(next) : next;
  }

  char* Put(absl::string_view token, char* next) {
    return std::copy(token.begin(), token.end(), Room(next));
  }

  char* Put(char token, char* next) {
    next = Room(next);
    *next = token;
    return next + 1;
  }

  char* NewLine(int depth, char* next) {
    return indent_ == 0 ? next : Indent(depth, next);
  }

  [[gnu::noinline]] char* Indent(int depth, char* next) {
    next = Flush(Put('\n', next));
    out_.append(static_cast<size_t>(indent_) * depth, ' ');
    return next;
  }

  char* Escape(unsigned char byte, char* next) {
    constexpr absl::string_view kSpecial = "\"\\\b\f\n\r\t";
    for (size_t i = 0; i < kSpecial.size(); ++i) {
      if (kSpecial[i] == byte) return Put("\"\\bfnrt"[i], Put('\\', next));
    }
    return Put(absl::StrCat("\\u", absl::Hex(byte, absl::kZeroPad4)), next);
  }

  char* Escaped(absl::string_view utf8, char* next) {
    constexpr size_t kWord = sizeof(uint64_t);
    while (!utf8.empty()) {
      const absl::string_view word = utf8.substr(0, kWord);
      utf8.remove_prefix(word.size());
      next = Room(next);
      if (CopyPlain(word, next)) {
        next += word.size();
        continue;
      }
      for (const char byte : word) {
        const bool special = static_cast<unsigned char>(byte) < ' ' ||
                             byte == '"' || byte == '\\';
        next = special ? Escape(byte, next) : Put(byte, next);
      }
    }
    return next;
  }

  [[gnu::noinline]] char* AnyString(absl::string_view text, char* next) {
    next = Put('"', next);
    while (true) {
      const size_t valid = google::protobuf::internal::UTF8SpnStructurallyValid(
          {text.data(), text.size()});
      next = Escaped(text.substr(0, valid), next);
      if (valid == text.size()) return Put('"', next);
      next = Put("\uFFFD", next);
      text.remove_prefix(valid + 1);
    }
  }

  [[gnu::always_inline]] char* String(absl::string_view text, char* next) {
    next = Room(next);
    if (text.size() + 2 > kRoom || !CopyPlain(text, next + 1))
      return AnyString(text, next);
    next[0] = next[text.size() + 1] = '"';
    return next + text.size() + 2;
  }

  char* Array(absl::Span<const Value> items, int depth, char* next) {
    char before = '[';
    for (const Value& item : items) {
      next = NewLine(depth + 1, Put(std::exchange(before, ','), next));
      next = Any(item, depth + 1, next);
    }
    return Put(']', NewLine(depth, next));
  }

  char* Object(absl::Span<const Member> members, int depth, char* next) {
    char before = '{';
    for (const Member& member : members) {
      next = NewLine(depth + 1, Put(std::exchange(before, ','), next));
      next = Put(':', String(member.key(), next));
      if (indent_ != 0) next = Put(' ', next);
      next = Any(member.value, depth + 1, next);
    }
    return Put('}', NewLine(depth, next));
  }

  char* Any(const Value& value, int depth, char* next) {
    switch (value.type()) {
      case Value::Type::kString:
        return String(value.as_string(), next);
      case Value::Type::kObject:
        return value.empty() ? Put("{}", next)
                             : Object(value.members(), depth, next);
      case Value::Type::kArray:
        return value.empty() ? Put("[]", next)
                             : Array(value.items(), depth, next);
      case Value::Type::kBool:
        return value.as_bool() ? Put("true", next) : Put("false", next);
      case Value::Type::kInt:
        next = Room(next);
        return std::to_chars(next, next + kRoom, value.as_int()).ptr;
      case Value::Type::kDouble:
        next = Flush(next);
        AppendDouble(value.as_double(), out_);
        return next;
      case Value::Type::kNull:
        break;
    }
    return Put("null", next);
  }

  const int indent_;
  std::string& out_;
  char buffer_[kCapacity];
};

}  // namespace

void AppendJsonString(absl::string_view text, std::string& out) {
  Writer(0, out).Write(text);
}

void AppendJson(const Value& value, std::string& out) {
  Writer(0, out).Write(value);
}

std::string ToJson(const Value& value) { return ToIndentedJson(value, 0); }

std::string ToIndentedJson(const Value& value, int indent) {
  std::string out;
  Writer(indent, out).Write(value);
  return out;
}

std::ostream& operator<<(std::ostream& out, const Value& value) {
  return out << ToJson(value);
}

}  // namespace reckon
