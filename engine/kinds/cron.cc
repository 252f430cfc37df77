#include "engine/kinds/cron.h"

#include <algorithm>
#include <utility>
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

enum FieldIndex { kMinute, kHour, kDay, kMonth, kWeekday };
// Set in a field that has a plain "*".
constexpr uint64_t kAny = uint64_t{1} << 63;

constexpr std::pair<absl::string_view, absl::string_view> kDescriptors[] = {
    {"@yearly", "0 0 1 1 *"},  {"@annually", "0 0 1 1 *"},
    {"@monthly", "0 0 1 * *"}, {"@weekly", "0 0 * * 0"},
    {"@daily", "0 0 * * *"},   {"@midnight", "0 0 * * *"},
    {"@hourly", "0 * * * *"}};

bool Has(uint64_t field, int number) { return (field >> number & 1) != 0; }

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

std::string ReadRange(absl::string_view text, const Bounds& bounds,
                      uint64_t& field) {
  const Words halves = absl::StrSplit(text, '/');
  const Words ends = absl::StrSplit(halves[0], '-');
  int first = bounds.low, last = bounds.high, step = 1;
  std::string wrong;
  const bool is_star = ends[0] == "*" || ends[0] == "?";
  if (!is_star) {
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
  if (step <= 0)
    return absl::StrCat("step of range should be a positive number: ", text);
  for (int64_t number = first; number <= last; number += step)
    field |= uint64_t{1} << number;
  if (is_star && step == 1) field |= kAny;
  return "";
}

Complaints ReadPeriod(absl::string_view text, absl::Duration& duration) {
  absl::string_view period = text;
  if (!absl::ConsumePrefix(&period, "@every ")) {
    return {absl::StrCat("unrecognized descriptor: ", text)};
  }
  if (absl::ParseDuration(period, &duration)) {
    duration =
        std::max(absl::Trunc(duration, absl::Seconds(1)), absl::Seconds(1));
    return {};
  }
  return {absl::StrCat("failed to parse duration ", text,
                       ": time: invalid duration ", Quoted(period))};
}

struct ReadSchedule {
  std::array<uint64_t, 5> fields = {};
  absl::Duration period;
  absl::string_view zone;
};

Complaints Read(absl::string_view text, ReadSchedule& read) {
  if (absl::StartsWith(text, "TZ=") || absl::StartsWith(text, "CRON_TZ=")) {
    read.zone = text.substr(0, text.find(' ')).substr(text.find('=') + 1);
    text = absl::StripAsciiWhitespace(text.substr(text.find(' ') + 1));
  }
  for (const auto& [name, meaning] : kDescriptors) {
    if (text == name) text = meaning;
  }
  if (absl::StartsWith(text, "@")) return ReadPeriod(text, read.period);
  const Words fields =
      absl::StrSplit(text, absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
  if (fields.size() != 5) {
    return {absl::StrCat("expected exactly 5 fields, found ", fields.size(),
                         ": [", absl::StrJoin(fields, " "), "]")};
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    for (absl::string_view range :
         absl::StrSplit(fields[i], ',', absl::SkipEmpty())) {
      if (std::string wrong = ReadRange(range, kFields[i], read.fields[i]);
          !wrong.empty()) {
        return {std::move(wrong)};
      }
    }
  }
  return {};
}

}  // namespace

Complaints CheckSchedule(absl::string_view text) {
  ReadSchedule read;
  return Read(text, read);
}

std::optional<CronSchedule> CronSchedule::Parse(absl::string_view text,
                                                absl::string_view zone) {
  ReadSchedule read = {.zone = zone};
  if (!Read(text, read).empty()) return std::nullopt;
  CronSchedule schedule;
  schedule.fields_ = read.fields;
  schedule.period_ = read.period;
  // Only a known name is looked up, since any other would be taken for a path.
  if (CheckTimeZone(read.zone).empty())
    absl::LoadTimeZone(read.zone, &schedule.zone_);
  return schedule;
}

// If both the day and the weekday are restricted, either will do.
bool CronSchedule::HasDay(absl::CivilDay day) const {
  const bool by_date = Has(fields_[kDay], day.day());
  const bool by_weekday =
      Has(fields_[kWeekday], (static_cast<int>(absl::GetWeekday(day)) + 1) % 7);
  return Has(fields_[kMonth], day.month()) &&
         (((fields_[kDay] | fields_[kWeekday]) & kAny) != 0
              ? by_date && by_weekday
              : by_date || by_weekday);
}

absl::Time CronSchedule::Next(absl::Time after) const {
  const int64_t seconds = absl::ToUnixSeconds(after);
  if (period_ != absl::ZeroDuration())
    return absl::FromUnixSeconds(seconds) + period_;
  const absl::Time end = after + absl::Hours(24 * 366 * 5);
  // By the clock on the wall, so an hour that a zone repeats comes twice.
  for (absl::Time time =
           absl::FromUnixSeconds(seconds / 60 * 60) + absl::Minutes(1);
       time < end;) {
    const absl::CivilMinute local = absl::ToCivilMinute(time, zone_);
    if (!HasDay(absl::CivilDay(local)) || !Has(fields_[kHour], local.hour())) {
      time += absl::Minutes(60 - local.minute());
    } else if (!Has(fields_[kMinute], local.minute())) {
      time += absl::Minutes(1);
    } else {
      return time;
    }
  }
  return absl::InfiniteFuture();
}

std::optional<absl::Time> CronSchedule::Latest(absl::Time after,
                                               absl::Time until) const {
  absl::Time latest = Next(after);
  if (latest > until) return std::nullopt;
  if (period_ != absl::ZeroDuration())
    return latest + absl::Floor(until - latest, period_);
  // Looks ever further back, so that a long gap costs little.
  for (absl::Duration span = absl::Minutes(1); until - span > latest;
       span *= 2) {
    if (const absl::Time time = Next(until - span); time <= until)
      latest = time;
  }
  for (absl::Time time = Next(latest); time <= until; time = Next(time))
    latest = time;
  return latest;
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
