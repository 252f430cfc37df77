// What each fuzz target defines, and what they share.

#ifndef RECKON_TESTS_FUZZ_TARGET_H_
#define RECKON_TESTS_FUZZ_TARGET_H_

#include "absl/strings/string_view.h"
#include "model/base/check.h"
#include "model/json.h"
#include "model/value.h"

namespace reckon::fuzz {

// Aborts if the input breaks one of the target's properties. Returns whether
// it was well formed, and so got as far as those.
bool Try(absl::string_view input);

// Aborts, showing both, unless they are equal.
void CheckEqual(absl::string_view property, const Value& actual,
                const Value& expected);

// The parts of an input that is a JSON array; null if it is anything else.
Value PartsOf(absl::string_view input);

}  // namespace reckon::fuzz

#endif  // RECKON_TESTS_FUZZ_TARGET_H_
