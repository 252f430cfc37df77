// Times as objects hold them.

#ifndef RECKON_MODEL_BASE_TIMESTAMP_H_
#define RECKON_MODEL_BASE_TIMESTAMP_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace reckon {

// "2024-01-02T03:04:05Z".
std::string FormatTimestamp(absl::Time time);
// "2024-01-02T03:04:05.000006Z".
std::string FormatMicroTimestamp(absl::Time time);
// Reads RFC 3339, with any fraction and offset.
std::optional<absl::Time> ParseTimestamp(absl::string_view text);

}  // namespace reckon

#endif  // RECKON_MODEL_BASE_TIMESTAMP_H_
