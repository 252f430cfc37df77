#include "model/cel/text.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "model/base/go_format.h"
#include "model/base/timestamp.h"

namespace reckon::cel {
namespace {

constexpr int64_t kSecond = 1'000'000'000;

// The bytes of the white space character at one end of the text, or 0.
size_t SpaceAtEnd(absl::string_view text, bool at_front) {
  static constexpr absl::string_view kWideSpaces[] = {
      "\u0085", "\u00a0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003",
      "\u2004", "\u2005", "\u2006", "\u2007", "\u2008", "\u2009", "\u200a",
      "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"};
  if (text.empty()) return 0;
  if (absl::ascii_isspace(at_front ? text.front() : text.back())) return 1;
  for (const absl::string_view space : kWideSpaces) {
    if (at_front ? absl::StartsWith(text, space)
                 : absl::EndsWith(text, space)) {
      return space.size();
    }
  }
  return 0;
}

// In nanoseconds; 0 if the word names no unit.
int64_t SchemaUnit(absl::string_view word) {
  struct Unit {
    absl::string_view symbol, other_symbol, prefix;
    int64_t nanos;
  };
  static constexpr Unit kUnits[] = {{"ns", "ns", "nano", 1},
                                    {"us", "µs", "micro", 1'000},
                                    {"ms", "ms", "milli", 1'000'000},
                                    {"s", "s", "sec", kSecond},
                                    {"m", "m", "min", 60 * kSecond},
                                    {"h", "hr", "hour", 3600 * kSecond},
                                    {"d", "d", "day", 86400 * kSecond},
                                    {"w", "wk", "week", 7 * 86400 * kSecond}};
  for (const Unit& unit : kUnits) {
    if (word == unit.symbol || word == unit.other_symbol ||
        absl::StartsWith(word, unit.prefix)) {
      return unit.nanos;
    }
  }
  return 0;
}

}  // namespace

absl::string_view Trimmed(absl::string_view text) {
  while (const size_t space = SpaceAtEnd(text, true)) text.remove_prefix(space);
  while (const size_t space = SpaceAtEnd(text, false))
    text.remove_suffix(space);
  return text;
}

std::string FormatDouble(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "+Inf" : "-Inf";
  return GoFloat(number);
}

std::optional<int64_t> ParseDuration(absl::string_view text) {
  absl::Duration duration;
  if (!absl::ParseDuration(
          absl::StrReplaceAll(text, {{"µs", "us"}, {"μs", "us"}}), &duration) ||
      duration > absl::Nanoseconds(std::numeric_limits<int64_t>::max()) ||
      duration < absl::Nanoseconds(std::numeric_limits<int64_t>::min())) {
    return std::nullopt;
  }
  return absl::ToInt64Nanoseconds(duration);
}

std::optional<int64_t> ParseSchemaDuration(absl::string_view text) {
  if (const std::optional<int64_t> nanos = ParseDuration(text)) return nanos;
  static const LazyRE2 kTerm = {R"((\d+)\s*([A-Za-zµ]+))"};
  re2::StringPiece rest(text.data(), text.size());
  std::optional<uint64_t> total;  // Wraps around, as in Go.
  uint64_t count;
  std::string word;
  while (RE2::FindAndConsume(&rest, *kTerm, &count, &word)) {
    if (const int64_t unit = SchemaUnit(absl::AsciiStrToLower(word))) {
      total = total.value_or(0) + count * unit;
    }
  }
  return total;
}

std::string FormatSeconds(int64_t nanos) {
  const int64_t whole = nanos / kSecond;
  const double seconds =
      static_cast<double>(whole) + static_cast<double>(nanos % kSecond) / 1e9;
  char text[48];
  return std::string(text, std::to_chars(text, std::end(text), seconds,
                                         std::chars_format::fixed)
                               .ptr) +
         "s";
}

std::optional<Moment> ParseMoment(absl::string_view text) {
  const std::optional<absl::Time> time = ParseTimestamp(text);
  if (!time) return std::nullopt;
  if (text.back() == 'Z') return Moment{*time};
  const absl::string_view zone = text.substr(text.size() - 6);  // "+01:30"
  const auto pair_at = [&](size_t at) {
    return (zone[at] - '0') * 10 + (zone[at + 1] - '0');
  };
  const int minutes = pair_at(1) * 60 + pair_at(4);
  return Moment{*time, zone[0] == '-' ? -minutes : minutes};
}

std::string FormatMoment(const Moment& moment) {
  // Shifted by hand, since every distinct absl::TimeZone lasts for ever.
  const int minutes = std::abs(moment.offset_minutes);
  std::string text = absl::FormatTime(
      "%E4Y-%m-%dT%H:%M:%E*S",
      moment.time + absl::Minutes(moment.offset_minutes), absl::UTCTimeZone());
  if (minutes == 0) return text + "Z";
  return text +
         absl::FormatTime(moment.offset_minutes < 0 ? "-%H:%M" : "+%H:%M",
                          absl::FromUnixSeconds(int64_t{minutes} * 60),
                          absl::UTCTimeZone());
}

}  // namespace reckon::cel
