#include "tests/fuzz/target.h"

#include <cstdlib>
#include <iostream>

namespace reckon::fuzz {

void CheckEqual(absl::string_view property, const Value& actual,
                const Value& expected) {
  if (actual == expected) return;
  std::cerr << "It is not so that " << property << ".\n  actual:   " << actual
            << "\n  expected: " << expected << "\n";
  std::abort();
}

Value PartsOf(absl::string_view input) {
  // Each part may nest as deep as a request's body.
  const Value parts =
      ParseJson(input, nullptr, {.max_nesting = kMaxNesting + 1})
          .value_or(nullptr);
  return parts.is_array() ? parts : nullptr;
}

}  // namespace reckon::fuzz
