// Times and base64, read as strictly as Go reads them and refused in its words.

#ifndef RECKON_MODEL_BUILTIN_GO_TEXT_H_
#define RECKON_MODEL_BUILTIN_GO_TEXT_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace reckon {

// RFC 3339, with exactly six decimals if `micro`.
absl::StatusOr<absl::Time> ParseGoTime(absl::string_view text, bool micro);

// Padded base64 without its line breaks and stray bits.
absl::StatusOr<std::string> CanonicalBase64(absl::string_view text);

}  // namespace reckon

#endif  // RECKON_MODEL_BUILTIN_GO_TEXT_H_
