// The standard conversions, and the parts of timestamps and durations.

#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "model/base/go_bool.h"
#include "model/base/utf8.h"
#include "model/cel/library/library.h"
#include "model/cel/text.h"

namespace reckon::cel {
namespace {

Datum Itself(const Arguments& args) { return args[0]; }

Datum Unconvertible(Kind to) {
  return Datum::Error(absl::StrCat("type conversion error from 'string' to '",
                                   KindName(to), "'"));
}

// Abseil would also take blanks around a number.
bool IsBare(absl::string_view text) {
  return absl::StripAsciiWhitespace(text) == text;
}

template <Kind kKind>
Datum ToInteger(const Arguments& args) {
  const Datum& from = args[0];
  if (from.kind() == Kind::kTimestamp)
    return Datum::Int(absl::ToUnixSeconds(from.as_time()));
  if (from.kind() == Kind::kDouble) {
    const double number = from.as_double();
    const bool fits = kKind == Kind::kInt ? std::abs(number) < 0x1p63
                                          : number >= 0 && number < 0x1p64;
    return fits ? Narrow(kKind, static_cast<__int128>(number))
                : Overflow(kKind);
  }
  if (from.kind() != Kind::kString) return Narrow(kKind, from.as_wide());
  const absl::string_view text = from.text();
  std::conditional_t<kKind == Kind::kInt, int64_t, uint64_t> number;
  if (!IsBare(text) || !absl::SimpleAtoi(text, &number) ||
      (kKind == Kind::kUint && text[0] == '+')) {
    return Unconvertible(kKind);
  }
  return Narrow(kKind, number);
}

Datum ToDouble(const Arguments& args) {
  if (args[0].kind() == Kind::kDouble) return args[0];
  if (args[0].kind() != Kind::kString)
    return Datum::Double(static_cast<double>(args[0].as_wide()));
  const absl::string_view text = args[0].text();
  double number;
  if (!IsBare(text) || !absl::SimpleAtod(text, &number) ||
      (std::isinf(number) && absl::ascii_isdigit(text.back()))) {
    return Unconvertible(Kind::kDouble);
  }
  return Datum::Double(number);
}

Datum ToBool(const Arguments& args) {
  const std::optional<bool> value = ParseGoBool(args[0].text());
  return value ? Datum::Bool(*value) : Unconvertible(Kind::kBool);
}

Datum ToString(const Arguments& args) {
  if (args[0].kind() == Kind::kBytes && !IsUtf8(args[0].text())) {
    return Datum::Error("invalid UTF-8 in bytes, cannot convert to string");
  }
  return Datum::String(*ToText(args[0]));
}

Datum ToDuration(const Arguments& args) {
  const std::optional<int64_t> nanos = ParseDuration(args[0].text());
  return nanos ? Datum::Duration(*nanos) : Unconvertible(Kind::kDuration);
}

Datum ToTimestamp(const Arguments& args) {
  if (args[0].kind() == Kind::kInt)
    return Datum::Timestamp(absl::FromUnixSeconds(args[0].as_int()));
  const std::optional<Moment> moment = ParseMoment(args[0].text());
  if (!moment) return Unconvertible(Kind::kTimestamp);
  return Datum::Timestamp(moment->time, moment->offset_minutes);
}

// `zone` is "+05:30", or a name from the host's time zone database.
std::optional<absl::CivilSecond> LocalTime(absl::Time time,
                                           absl::string_view zone) {
  if (const size_t colon = zone.find(':'); colon != zone.npos) {
    int hours, minutes;
    if (!absl::SimpleAtoi(zone.substr(0, colon), &hours) ||
        !absl::SimpleAtoi(zone.substr(colon + 1), &minutes)) {
      return std::nullopt;
    }
    time +=
        absl::Hours(hours) + absl::Minutes(minutes) * (zone[0] == '-' ? -1 : 1);
    zone = "";
  }
  absl::TimeZone rules = absl::UTCTimeZone();
  // A name may not lead out of the database, nor to the host's own zone.
  if (absl::StrContains(zone, '.') || absl::StartsWith(zone, "/") ||
      zone == "localtime" ||
      (!zone.empty() && zone != "Local" &&
       !absl::LoadTimeZone(std::string(zone), &rules))) {
    return std::nullopt;
  }
  return absl::ToCivilSecond(time, rules);
}

template <int64_t (*kPart)(absl::CivilSecond, absl::Time)>
Datum TimePart(const Arguments& args) {
  const absl::string_view zone = args.size() > 1 ? args[1].text() : "";
  const std::optional<absl::CivilSecond> local =
      LocalTime(args[0].as_time(), zone);
  if (!local) return Datum::Error(absl::StrCat("unknown time zone ", zone));
  return Datum::Int(kPart(*local, args[0].as_time()));
}

int64_t Year(absl::CivilSecond local, absl::Time) { return local.year(); }
int64_t Month(absl::CivilSecond local, absl::Time) { return local.month() - 1; }
int64_t DayOfYear(absl::CivilSecond local, absl::Time) {
  return absl::GetYearDay(local) - 1;
}
int64_t DayOfMonth(absl::CivilSecond local, absl::Time) {
  return local.day() - 1;
}
int64_t Date(absl::CivilSecond local, absl::Time) { return local.day(); }
int64_t DayOfWeek(absl::CivilSecond local, absl::Time) {
  return (static_cast<int>(absl::GetWeekday(local)) + 1) % 7;  // Sunday is 0.
}
int64_t Hour(absl::CivilSecond local, absl::Time) { return local.hour(); }
int64_t Minute(absl::CivilSecond local, absl::Time) { return local.minute(); }
int64_t Second(absl::CivilSecond local, absl::Time) { return local.second(); }
int64_t Millisecond(absl::CivilSecond, absl::Time time) {
  return absl::ToUnixMillis(time) - absl::ToUnixSeconds(time) * 1000;
}

template <int64_t kNanos>
Datum WholeUnits(const Arguments& args) {
  return Datum::Int(args[0].as_int() / kNanos);
}

}  // namespace

void AddConversions(FunctionTable& table) {
  table.Add("type(A) type(A)", [](const Arguments& args) {
    return Datum::TypeOf(args[0].kind());
  });
  table.Add("dyn(A) dyn", Itself, Price::kDyn);
  table.Add("T(T) T", Itself, Price::kUnit,
            {"bool", "bytes", "duration", "string", "timestamp"});
  table.Add("bool(string) bool", ToBool);
  table.Add(
      "bytes(string) bytes",
      [](const Arguments& args) { return Datum::Bytes(args[0].text()); },
      Price::kToBytes);
  table.Add("double(T) double", ToDouble, Price::kUnit,
            {"double", "int", "string", "uint"});
  table.Add("int(T) int", ToInteger<Kind::kInt>, Price::kUnit,
            {"int", "double", "duration", "string", "timestamp", "uint"});
  table.Add("uint(T) uint", ToInteger<Kind::kUint>, Price::kUnit,
            {"uint", "double", "int", "string"});
  table.Add("string(bytes) string", ToString, Price::kFromBytes);
  table.Add(
      "string(T) string", ToString, Price::kUnit,
      {"bool", "double", "duration", "int", "timestamp", "uint", "Ip", "Cidr"});
  table.Add("duration(string) duration", ToDuration);
  // Declared by Kubernetes, which has no such conversion either.
  table.set_dialect({.library = Dialect::Library::kFirst});
  table.Add("duration(int) duration", [](const Arguments&) {
    return Datum::Error(
        "type conversion error from 'int' to 'google.protobuf.Duration'");
  });
  table.set_dialect({});
  table.Add("timestamp(T) timestamp", ToTimestamp, Price::kUnit,
            {"int", "string"});
}

void AddTimes(FunctionTable& table) {
  static constexpr std::pair<absl::string_view, Overload::Function> kParts[] = {
      {"getFullYear", TimePart<Year>},
      {"getMonth", TimePart<Month>},
      {"getDayOfYear", TimePart<DayOfYear>},
      {"getDayOfMonth", TimePart<DayOfMonth>},
      {"getDate", TimePart<Date>},
      {"getDayOfWeek", TimePart<DayOfWeek>},
      {"getHours", TimePart<Hour>},
      {"getMinutes", TimePart<Minute>},
      {"getSeconds", TimePart<Second>},
      {"getMilliseconds", TimePart<Millisecond>}};
  for (const auto& [name, function] : kParts) {
    table.Add(absl::StrCat("timestamp.", name, "() int"), function);
    table.Add(absl::StrCat("timestamp.", name, "(string) int"), function);
  }
  table.Add("duration.getHours() int", WholeUnits<3'600'000'000'000>);
  table.Add("duration.getMinutes() int", WholeUnits<60'000'000'000>);
  table.Add("duration.getSeconds() int", WholeUnits<1'000'000'000>);
  table.Add("duration.getMilliseconds() int", WholeUnits<1'000'000>);
}

}  // namespace reckon::cel
