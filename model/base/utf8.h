// Text in UTF-8.

#ifndef RECKON_MODEL_BASE_UTF8_H_
#define RECKON_MODEL_BASE_UTF8_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

size_t CountCodePoints(absl::string_view text);
// Where the code point of that index starts; the text's size beyond the last.
size_t OffsetOfCodePoint(absl::string_view text, size_t index);
void AppendCodePoint(uint32_t code_point, std::string& out);
bool IsUtf8(absl::string_view bytes);
// Of the bytes of one character.
uint32_t CodePointOf(absl::string_view character);
// At most that many bytes, without cutting a character.
absl::string_view Utf8Prefix(absl::string_view text, size_t bytes);

// A string with U+FFFD for each byte that is not UTF-8. That is how the log
// will hold it, so that is what must be validated.
Value AsUtf8(absl::string_view bytes);

}  // namespace reckon

#endif  // RECKON_MODEL_BASE_UTF8_H_
