#include "engine/secrets/decoding.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "model/base/utf8.h"

namespace reckon {
namespace {

// Appends what the escape at the start of `text` stands for, and gives the
// escape's length. Gives 0 if there is none.
using EscapeReader = size_t (*)(absl::string_view text, std::string& out);

std::optional<uint32_t> HexAt(absl::string_view text, size_t at, size_t count) {
  if (at + count > text.size()) return std::nullopt;
  const absl::string_view digits = text.substr(at, count);
  uint32_t number = 0;
  if (!std::all_of(digits.begin(), digits.end(), absl::ascii_isxdigit) ||
      !absl::SimpleHexAtoi(digits, &number)) {
    return std::nullopt;
  }
  return number;
}

size_t ReadByte(absl::string_view text, size_t at, std::string& out) {
  const std::optional<uint32_t> byte = HexAt(text, at, 2);
  if (!byte) return 0;
  out += static_cast<char>(*byte);
  return at + 2;
}

size_t ReadCodePoint(absl::string_view text, size_t digits, std::string& out) {
  std::optional<uint32_t> code = HexAt(text, 2, digits);
  if (!code || *code > 0x10FFFF) return 0;
  size_t length = 2 + digits;
  if (*code >> 10 == 0xD800 >> 10 &&
      absl::StartsWith(text.substr(length), "\\u")) {
    const uint32_t low = HexAt(text, length + 2, 4).value_or(0);
    if (low >> 10 != 0xDC00 >> 10) return 0;
    code = 0x10000 + ((*code & 0x3FF) << 10) + (low & 0x3FF);
    length += 6;
  }
  AppendCodePoint(*code, out);
  return length;
}

size_t ReadBackslash(absl::string_view text, std::string& out) {
  constexpr absl::string_view kLetters = "abfnrtv\"'/\\";
  constexpr absl::string_view kMeanings = "\a\b\f\n\r\t\v\"'/\\";
  if (text[0] != '\\' || text.size() < 2) return 0;
  if (text[1] == 'x') return ReadByte(text, 2, out);
  if (text[1] == 'u') return ReadCodePoint(text, 4, out);
  if (text[1] == 'U') return ReadCodePoint(text, 8, out);
  const size_t which = kLetters.find(text[1]);
  if (which == kLetters.npos) return 0;
  out += kMeanings[which];
  return 2;
}

size_t ReadPercent(absl::string_view text, std::string& out) {
  return text[0] == '%' ? ReadByte(text, 1, out) : 0;
}

Decoded Decode(absl::string_view text, EscapeReader read_escape) {
  Decoded decoded;
  decoded.origins.reserve(text.size() + 1);
  for (size_t at = 0; at < text.size();) {
    const size_t length = read_escape(text.substr(at), decoded.text);
    if (length == 0) decoded.text += text[at];
    while (decoded.origins.size() < decoded.text.size()) {
      decoded.origins.push_back(at);
    }
    at += std::max<size_t>(length, 1);
  }
  decoded.origins.push_back(text.size());
  return decoded;
}

// By letter; -1 for any other byte.
constexpr std::array<int8_t, 256> kSextets = [] {
  constexpr char kAlphabet[] =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<int8_t, 256> sextets = {};
  sextets.fill(-1);
  for (int8_t value = 0; value < 64; ++value) {
    sextets[static_cast<uint8_t>(kAlphabet[value])] = value;
  }
  sextets['-'] = sextets['+'];
  sextets['_'] = sextets['/'];
  return sextets;
}();

int SextetOf(char letter) { return kSextets[static_cast<uint8_t>(letter)]; }

}  // namespace

Decoded DecodeBackslashes(absl::string_view text) {
  return Decode(text, ReadBackslash);
}

Decoded DecodePercents(absl::string_view text) {
  return Decode(text, ReadPercent);
}

bool IsBase64Letter(char letter) { return SextetOf(letter) >= 0; }

std::string DecodeBase64(absl::string_view text) {
  std::string bytes;
  uint32_t bits = 0;
  int count = 0;
  for (const char letter : text) {
    if (!IsBase64Letter(letter)) break;
    bits = bits << 6 | SextetOf(letter);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

}  // namespace reckon
