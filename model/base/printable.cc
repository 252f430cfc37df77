#include "model/base/printable.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "model/base/utf8.h"

namespace reckon {

std::string Printable(absl::string_view text) {
  if (std::all_of(text.begin(), text.end(), absl::ascii_isprint)) {
    return std::string(text);
  }
  // Spelled in bytes, since RE2's own UTF-8 lets overlong forms through.
  static const RE2 kNext(
      R"(([\x00-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]))"
      R"(|([ -~]+|[\xc2-\xdf][\x80-\xbf])"
      R"(|(?:\xe0[\xa0-\xbf]|[\xe1-\xef][\x80-\xbf])[\x80-\xbf])"
      R"(|(?:\xf0[\x90-\xbf]|[\xf1-\xf4][\x80-\xbf])[\x80-\xbf]{2})|.)",
      RE2::Latin1);
  std::string shown;
  re2::StringPiece rest(text.data(), text.size());
  re2::StringPiece control;
  re2::StringPiece plain;
  while (RE2::Consume(&rest, kNext, &control, &plain)) {
    if (!plain.empty()) {
      shown.append(plain.data(), plain.size());
    } else if (control == "\n") {
      shown += "\\n";
    } else {
      absl::StrAppendFormat(
          &shown, "\\u%04x",
          control.empty() ? 0xfffd
                          : CodePointOf({control.data(), control.size()}));
    }
  }
  return shown;
}

}  // namespace reckon
