// Undoing the ways in which programs spell a value inside other text. All of
// these take any bytes.

#ifndef RECKON_ENGINE_SECRETS_DECODING_H_
#define RECKON_ENGINE_SECRETS_DECODING_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace reckon {

struct Decoded {
  std::string text;
  // For each byte of `text`, and for its end, the offset that it came from.
  std::vector<size_t> origins;
};

// The backslash escapes of JSON, Go and Python. An unknown one stays as it is.
Decoded DecodeBackslashes(absl::string_view text);
// A URL's %2F.
Decoded DecodePercents(absl::string_view text);

// In the standard alphabet or in that for URLs; not the padding.
bool IsBase64Letter(char letter);
// Reads up to the first byte that is no such letter, and needs no padding.
std::string DecodeBase64(absl::string_view text);

}  // namespace reckon

#endif  // RECKON_ENGINE_SECRETS_DECODING_H_
