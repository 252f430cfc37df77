#include "model/builtin/go_text.h"

#include <algorithm>
#include <optional>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/civil_time.h"
#include "model/base/check.h"
#include "model/meta/field_error.h"

namespace reckon {
namespace {

size_t LeadingDigits(absl::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

// Follows Go's layout piece by piece, and keeps the first complaint.
class TimeReader {
 public:
  TimeReader(absl::string_view text, bool micro)
      : text_(text), rest_(text), micro_(micro) {}

  absl::StatusOr<absl::Time> Read() {
    const int year = Number("2006", "year", 0, 9999, "-");
    const int month = Number("01", "month", 1, 12, "-");
    const int day = Number("02", "day", 0, 99, "T");
    const int hour = Number("15", "hour", 0, 23, ":");
    const int minute = Number("04", "minute", 0, 59, ":");
    const int second = Number("05", "second", 0, 59, "");
    const absl::Duration fraction = Fraction();
    const absl::Duration offset = Offset();
    if (!rest_.empty()) Fail(absl::StrCat(": extra text: ", Quoted(rest_)));
    const absl::CivilSecond civil(year, month, day, hour, minute, second);
    if (civil.day() != day) Fail(": day out of range");
    if (!status_.ok()) return status_;
    return absl::FromCivil(civil, absl::UTCTimeZone()) + fraction - offset;
  }

 private:
  void Fail(absl::string_view why) {
    status_.Update(absl::InvalidArgumentError(
        absl::StrCat("parsing time ", Quoted(text_), why)));
  }
  void Expected(absl::string_view piece) {
    Fail(absl::StrCat(" as \"2006-01-02T15:04:05", micro_ ? ".000000" : "",
                      "Z07:00\": cannot parse ", Quoted(rest_), " as ",
                      Quoted(piece)));
  }

  int Number(absl::string_view piece, absl::string_view name, int least,
             int most, absl::string_view separator) {
    const size_t width = std::min(LeadingDigits(rest_), piece.size());
    int number = 0;
    // Only the hour may go without its leading zero.
    if ((width < piece.size() && name != "hour") ||
        !absl::SimpleAtoi(rest_.substr(0, width), &number)) {
      Expected(piece);
    }
    rest_.remove_prefix(width);
    if (number < least || number > most) {
      Fail(absl::StrCat(": ", name, " out of range"));
    }
    if (!absl::ConsumePrefix(&rest_, separator)) Expected(separator);
    return number;
  }

  // Only microseconds are ever kept.
  absl::Duration Fraction() {
    const bool marked =
        absl::StartsWith(rest_, ".") || absl::StartsWith(rest_, ",");
    const size_t digits = marked ? LeadingDigits(rest_.substr(1)) : 0;
    int microseconds = 0;
    if (!micro_) {
      if (digits > 0) rest_.remove_prefix(1 + digits);
    } else if (digits >= 6 &&
               absl::SimpleAtoi(rest_.substr(1, 6), &microseconds)) {
      rest_.remove_prefix(7);
    } else {
      Expected(".000000");
    }
    return absl::Microseconds(microseconds);
  }

  absl::Duration Offset() {
    if (absl::ConsumePrefix(&rest_, "Z")) return absl::ZeroDuration();
    if (rest_.size() < 6 || (rest_[0] != '+' && rest_[0] != '-') ||
        LeadingDigits(rest_.substr(1)) != 2 || rest_[3] != ':' ||
        LeadingDigits(rest_.substr(4)) < 2) {
      Expected("Z07:00");
      return absl::ZeroDuration();
    }
    const int sign = rest_[0] == '-' ? -1 : 1;
    rest_.remove_prefix(1);
    const int hours = Number("07", "time zone offset hour", 0, 24, ":");
    const int minutes = Number("00", "time zone offset minute", 0, 60, "");
    return sign * absl::Minutes(hours * 60 + minutes);
  }

  absl::string_view text_;
  absl::string_view rest_;
  bool micro_;
  absl::Status status_;
};

// Where Go's decoder gives up.
std::optional<size_t> FindIllegalBase64(absl::string_view text) {
  size_t filled = 0;  // Of the current four characters.
  std::optional<size_t> padding;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\n' || c == '\r') continue;
    if (padding && filled == 0) return i;
    if (padding && c != '=') return i - 1;
    if (c == '=' && filled >= 2) {
      padding = i;
    } else if (!absl::ascii_isalnum(c) && c != '+' && c != '/') {
      return i;
    }
    filled = (filled + 1) % 4;
  }
  if (filled == 0) return std::nullopt;
  return padding ? text.size() : text.size() - filled;
}

}  // namespace

absl::StatusOr<absl::Time> ParseGoTime(absl::string_view text, bool micro) {
  return TimeReader(text, micro).Read();
}

absl::StatusOr<std::string> CanonicalBase64(absl::string_view text) {
  if (const std::optional<size_t> offset = FindIllegalBase64(text)) {
    return absl::InvalidArgumentError(
        absl::StrCat("illegal base64 data at input byte ", *offset));
  }
  std::string bytes;
  RECKON_CHECK(absl::Base64Unescape(text, &bytes));
  return absl::Base64Escape(bytes);
}

}  // namespace reckon
