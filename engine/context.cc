#include "engine/context.h"

#include "absl/strings/str_format.h"

namespace reckon {

std::string NewUid(Random& random) {
  const uint64_t high = random.Next();
  const uint64_t low = random.Next();
  // Version 4, variant 1.
  return absl::StrFormat("%08x-%04x-4%03x-%04x-%012x", high >> 32,
                         (high >> 16) & 0xffff, high & 0xfff,
                         0x8000 | (low >> 50), low & 0xffffffffffff);
}

}  // namespace reckon
