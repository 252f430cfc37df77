// The string formats that a definition's schema can ask for.

#ifndef RECKON_MODEL_CRD_FORMATS_H_
#define RECKON_MODEL_CRD_FORMATS_H_

#include "absl/strings/string_view.h"

namespace reckon {

using FormatCheck = bool (*)(absl::string_view text);

// Null for a format that the API server does not check. Hyphens in the name do
// not count: "date-time" is "datetime".
FormatCheck FindFormat(absl::string_view name);

}  // namespace reckon

#endif  // RECKON_MODEL_CRD_FORMATS_H_
