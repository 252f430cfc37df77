// White space, numbers and times as CEL reads and writes them.

#ifndef RECKON_MODEL_CEL_TEXT_H_
#define RECKON_MODEL_CEL_TEXT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace reckon::cel {

// Without Unicode's white space at either end.
absl::string_view Trimmed(absl::string_view text);

// The shortest text that reads back: "0.5", "1e+21", "+Inf".
std::string FormatDouble(double number);

// In nanoseconds, from Go's "1h30m" or "-1.5s".
std::optional<int64_t> ParseDuration(absl::string_view text);
// As `format: duration` has it, which also takes "3 days" and "1w".
std::optional<int64_t> ParseSchemaDuration(absl::string_view text);
// "5400s".
std::string FormatSeconds(int64_t nanos);

struct Moment {
  absl::Time time;
  int offset_minutes = 0;
};
// RFC 3339.
std::optional<Moment> ParseMoment(absl::string_view text);
std::string FormatMoment(const Moment& moment);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_TEXT_H_
