// The string formats that a definition's schema can ask for.

#ifndef RECKON_MODEL_CRD_FORMATS_H_
#define RECKON_MODEL_CRD_FORMATS_H_

#include "absl/strings/string_view.h"
#include "model/builtin/release.h"

namespace reckon {

using FormatCheck = bool (*)(absl::string_view text);

// Null for a format that the API server does not check. Hyphens in the name do
// not count: "date-time" is "datetime".
FormatCheck FindFormat(absl::string_view name);
// "int32" of an integer, and the like.
bool IsNumberFormat(absl::string_view type, absl::string_view name);
// Whether the release checks a format that FindFormat knows.
bool HasFormat(absl::string_view name, Release release);

}  // namespace reckon

#endif  // RECKON_MODEL_CRD_FORMATS_H_
