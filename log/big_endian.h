// Numbers of a fixed width in bytes, which sort as they count.

#ifndef RECKON_LOG_BIG_ENDIAN_H_
#define RECKON_LOG_BIG_ENDIAN_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace reckon {

inline void AppendNumber(uint64_t number, size_t width, std::string& bytes) {
  while (width-- > 0) bytes += static_cast<char>(number >> (8 * width));
}

// Reads it from the start of `bytes`, and removes it there.
inline uint64_t TakeNumber(size_t width, absl::string_view& bytes) {
  uint64_t number = 0;
  for (const char byte : bytes.substr(0, width)) {
    number = number << 8 | static_cast<unsigned char>(byte);
  }
  bytes.remove_prefix(std::min(width, bytes.size()));
  return number;
}

}  // namespace reckon

#endif  // RECKON_LOG_BIG_ENDIAN_H_
