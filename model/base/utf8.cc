#include "model/base/utf8.h"

#include <google/protobuf/stubs/common.h>
#include <google/protobuf/stubs/strutil.h>

#include <algorithm>

#include "model/json.h"

namespace reckon {

namespace {

bool StartsCodePoint(char byte) { return (byte & 0xC0) != 0x80; }

}  // namespace

size_t CountCodePoints(absl::string_view text) {
  return std::count_if(text.begin(), text.end(),
                       [](char byte) { return StartsCodePoint(byte); });
}

size_t OffsetOfCodePoint(absl::string_view text, size_t index) {
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (StartsCodePoint(text[offset]) && index-- == 0) return offset;
  }
  return text.size();
}

void AppendCodePoint(uint32_t code_point, std::string& out) {
  char bytes[4];
  out.append(bytes, google::protobuf::EncodeAsUTF8Char(code_point, bytes));
}

bool IsUtf8(absl::string_view bytes) {
  return google::protobuf::internal::IsStructurallyValidUTF8(
      bytes.data(), static_cast<int>(bytes.size()));
}

uint32_t CodePointOf(absl::string_view character) {
  uint32_t point = static_cast<unsigned char>(character[0]);
  if (character.size() > 1) point &= 0x7fu >> character.size();
  for (const char byte : character.substr(1))
    point = point << 6 | (byte & 0x3f);
  return point;
}

absl::string_view Utf8Prefix(absl::string_view text, size_t bytes) {
  while (bytes > 0 && bytes < text.size() && !StartsCodePoint(text[bytes]))
    --bytes;
  return text.substr(0, bytes);
}

Value AsUtf8(absl::string_view bytes) {
  return IsUtf8(bytes) ? Value(bytes) : Json(ToJson(bytes));
}

}  // namespace reckon
