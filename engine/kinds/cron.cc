#include "engine/kinds/cron.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "engine/kinds/field.h"

namespace reckon {

absl::string_view TimeZoneNames();

namespace {

using Words = std::vector<absl::string_view>;

struct Bounds {
  int low;
  int high;
  absl::string_view names;  // Three letters each, from `low` up.
};

constexpr Bounds kFields[] = {{0, 59},
                              {0, 23},
                              {1, 31},
                              {1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
                              {0, 6, "sunmontuewedthufrisat"}};

// These give a complaint, or nothing.
std::string ReadNumber(absl::string_view text, const Bounds& bounds,
                       int& number) {
  const size_t place = bounds.names.find(absl::AsciiStrToLower(text));
  if (text.size() == 3 && place != text.npos && place % 3 == 0) {
    number = bounds.low + static_cast<int>(place / 3);
    return "";
  }
  if (!absl::SimpleAtoi(text, &number)) {
    return absl::StrCat("failed to parse int from ", text,
                        ": strconv.Atoi: parsing ", Quoted(text),
                        ": invalid syntax");
  }
  return number >= 0 ? ""
                     : absl::StrCat("negative number (", number,
                                    ") not allowed: ", text);
}

std::string CheckRange(absl::string_view text, const Bounds& bounds) {
  const Words halves = absl::StrSplit(text, '/');
  const Words ends = absl::StrSplit(halves[0], '-');
  int first = bounds.low, last = bounds.high, step = 1;
  std::string wrong;
  if (ends[0] != "*" && ends[0] != "?") {
    if (wrong = ReadNumber(ends[0], bounds, first); !wrong.empty())
      return wrong;
    if (ends.size() > 2) return absl::StrCat("too many hyphens: ", text);
    if (wrong = ReadNumber(ends.back(), bounds, last); !wrong.empty())
      return wrong;
  }
  if (halves.size() > 2) return absl::StrCat("too many slashes: ", text);
  if (halves.size() == 2) {
    if (wrong = ReadNumber(halves[1], {}, step); !wrong.empty()) return wrong;
    if (ends.size() == 1) last = bounds.high;
  }
  if (first < bounds.low) {
    return absl::StrCat("beginning of range (", first, ") below minimum (",
                        bounds.low, "): ", text);
  }
  if (last > bounds.high) {
    return absl::StrCat("end of range (", last, ") above maximum (",
                        bounds.high, "): ", text);
  }
  if (first > last) {
    return absl::StrCat("beginning of range (", first,
                        ") beyond end of range (", last, "): ", text);
  }
  return step > 0 ? ""
                  : absl::StrCat("step of range should be a positive number: ",
                                 text);
}

Complaints CheckDescriptor(absl::string_view text) {
  if (IsOneOf(text, {"@yearly", "@annually", "@monthly", "@weekly", "@daily",
                     "@midnight", "@hourly"})) {
    return {};
  }
  absl::string_view period = text;
  if (!absl::ConsumePrefix(&period, "@every ")) {
    return {absl::StrCat("unrecognized descriptor: ", text)};
  }
  absl::Duration duration;
  if (absl::ParseDuration(period, &duration)) return {};
  return {absl::StrCat("failed to parse duration ", text,
                       ": time: invalid duration ", Quoted(period))};
}

}  // namespace

Complaints CheckSchedule(absl::string_view text) {
  if (absl::StartsWith(text, "TZ=") || absl::StartsWith(text, "CRON_TZ=")) {
    text = absl::StripAsciiWhitespace(text.substr(text.find(' ') + 1));
  }
  if (absl::StartsWith(text, "@")) return CheckDescriptor(text);
  const Words fields =
      absl::StrSplit(text, absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
  if (fields.size() != 5) {
    return {absl::StrCat("expected exactly 5 fields, found ", fields.size(),
                         ": [", absl::StrJoin(fields, " "), "]")};
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    for (absl::string_view range :
         absl::StrSplit(fields[i], ',', absl::SkipEmpty())) {
      if (std::string wrong = CheckRange(range, kFields[i]); !wrong.empty()) {
        return {std::move(wrong)};
      }
    }
  }
  return {};
}

Complaints CheckTimeZone(absl::string_view text) {
  if (text.empty()) return {"timeZone must be nil or non-empty string"};
  if (absl::EqualsIgnoreCase(text, "Local")) {
    return {
        "timeZone must be an explicit time zone as defined in "
        "https://www.iana.org/time-zones"};
  }
  for (absl::string_view known :
       absl::StrSplit(TimeZoneNames(), absl::ByAnyChar(" \n"))) {
    if (text == known) return {};
  }
  return {absl::StrCat("unknown time zone ", text)};
}

}  // namespace reckon
