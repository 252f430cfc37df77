// Showing users' text without letting it act.

#ifndef RECKON_MODEL_BASE_PRINTABLE_H_
#define RECKON_MODEL_BASE_PRINTABLE_H_

#include <string>

#include "absl/strings/string_view.h"

namespace reckon {

// The text on one line that cannot control a terminal. Control characters and
// those that reorder text become JSON escapes, such as \n and \u001b, so
// compact JSON keeps its meaning. Bytes that are not UTF-8 become \ufffd.
std::string Printable(absl::string_view text);

}  // namespace reckon

#endif  // RECKON_MODEL_BASE_PRINTABLE_H_
