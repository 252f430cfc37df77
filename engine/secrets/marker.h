// What is shown in place of a Secret's value.

#ifndef RECKON_ENGINE_SECRETS_MARKER_H_
#define RECKON_ENGINE_SECRETS_MARKER_H_

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

namespace reckon {

// It is not base64, so it cannot be applied.
inline constexpr char kHiddenValue[] = "(hidden)";

// "(hidden#3)". Inside an object each hidden text has a number of its own, so
// that a diff still sees it change. The number tells nothing of the text.
std::string NumberedMarker(size_t number);
bool HoldsNumberedMarker(absl::string_view text);

// With kHiddenValue for each numbered marker: the last step before printing.
std::string WithoutMarkerNumbers(absl::string_view text);

}  // namespace reckon

#endif  // RECKON_ENGINE_SECRETS_MARKER_H_
