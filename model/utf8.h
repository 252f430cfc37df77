// Text from a format that, unlike JSON, lets a string hold any bytes.

#ifndef RECKON_MODEL_UTF8_H_
#define RECKON_MODEL_UTF8_H_

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// A string with U+FFFD for each byte that is not UTF-8. That is how the log
// will hold it, so that is what must be validated.
Value AsUtf8(absl::string_view bytes);

}  // namespace reckon

#endif  // RECKON_MODEL_UTF8_H_
