#include "model/base/timestamp.h"

#include <re2/re2.h>

namespace reckon {

std::string FormatTimestamp(absl::Time time) {
  // Every write stamps its manager, mostly within the second of the last one.
  thread_local int64_t last_second = 0;
  thread_local std::string last_text;
  const int64_t second = absl::ToUnixSeconds(time);
  if (second != last_second || last_text.empty()) {
    last_second = second;
    last_text =
        absl::FormatTime("%E4Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
  }
  return last_text;
}

std::string FormatMicroTimestamp(absl::Time time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E6SZ", time, absl::UTCTimeZone());
}

std::optional<absl::Time> ParseTimestamp(absl::string_view text) {
  // Abseil alone also takes blanks, short fields and "infinite-future".
  static const LazyRE2 kShape = {
      R"(\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d(\.\d+)?(Z|[+-]\d\d:\d\d))"};
  absl::Time time;
  if (!RE2::FullMatch({text.data(), text.size()}, *kShape) ||
      !absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) {
    return std::nullopt;
  }
  return time;
}

}  // namespace reckon
