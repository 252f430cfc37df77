// The standard operators, conversions and time accessors, and optionals.

#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "model/cel/library/library.h"
#include "model/cel/text.h"

namespace reckon::cel {
namespace {

Datum Overflow(Kind kind) {
  return Datum::Error(kind == Kind::kUint ? "unsigned integer overflow"
                                          : "integer overflow");
}

// An int, a uint or a duration, if the number fits.
Datum Narrow(Kind kind, __int128 number) {
  if (kind == Kind::kUint) {
    const auto narrow = static_cast<uint64_t>(number);
    return narrow == number ? Datum::Uint(narrow) : Overflow(kind);
  }
  const auto narrow = static_cast<int64_t>(number);
  if (narrow != number) return Overflow(kind);
  return kind == Kind::kInt ? Datum::Int(narrow) : Datum::Duration(narrow);
}

Datum Shifted(const Datum& timestamp, absl::Duration by) {
  return Datum::Timestamp(timestamp.as_time() + by, timestamp.offset_minutes());
}

Datum Plus(const Arguments& args) { return Sum(args[0], args[1]); }

Datum Minus(const Arguments& args) {
  const Kind kind = args[0].kind();
  if (kind == Kind::kDouble)
    return Datum::Double(args[0].as_double() - args[1].as_double());
  if (kind != Kind::kTimestamp)
    return Narrow(kind, args[0].as_wide() - args[1].as_wide());
  if (args[1].kind() == Kind::kDuration)
    return Shifted(args[0], -absl::Nanoseconds(args[1].as_int()));
  const absl::Duration span = args[0].as_time() - args[1].as_time();
  const int64_t nanos = absl::ToInt64Nanoseconds(span);  // Saturates.
  return absl::Nanoseconds(nanos) == span ? Datum::Duration(nanos)
                                          : Overflow(Kind::kDuration);
}

Datum Times(const Arguments& args) {
  const Kind kind = args[0].kind();
  if (kind == Kind::kDouble)
    return Datum::Double(args[0].as_double() * args[1].as_double());
  __int128 product;
  if (__builtin_mul_overflow(args[0].as_wide(), args[1].as_wide(), &product))
    return Overflow(kind);
  return Narrow(kind, product);
}

Datum Quotient(const Arguments& args) {
  const Kind kind = args[0].kind();
  if (kind == Kind::kDouble)
    return Datum::Double(args[0].as_double() / args[1].as_double());
  if (args[1].as_int() == 0) return Datum::Error("division by zero");
  return Narrow(kind, args[0].as_wide() / args[1].as_wide());
}

Datum Remainder(const Arguments& args) {
  if (args[1].as_int() == 0) return Datum::Error("modulus by zero");
  if (Datum quotient = Quotient(args); quotient.is_error()) return quotient;
  return Narrow(args[0].kind(), args[0].as_wide() % args[1].as_wide());
}

Datum Negation(const Arguments& args) {
  if (args[0].kind() == Kind::kDouble)
    return Datum::Double(-args[0].as_double());
  return Narrow(Kind::kInt, -args[0].as_wide());
}

Datum ConcatenatedText(const Arguments& args) {
  if (args[0].weight() + args[1].weight() > kMaxWeight) return TooLarge();
  const std::string text = absl::StrCat(args[0].text(), args[1].text());
  return args[0].kind() == Kind::kString ? Datum::String(text)
                                         : Datum::Bytes(text);
}

template <bool (*kHolds)(std::partial_ordering)>
Datum Ordered(const Arguments& args) {
  const std::partial_ordering order = Compare(args[0], args[1]);
  if (order == std::partial_ordering::unordered)
    return Datum::Error("NaN values cannot be ordered");
  return Datum::Bool(kHolds(order));
}

void AddOrdering(FunctionTable& table, absl::string_view name,
                 Overload::Function function) {
  const auto add = [&](absl::string_view parameters, Price price,
                       absl::Span<const absl::string_view> each) {
    table.Add(absl::StrCat(name, parameters, " bool"), function, price, each);
  };
  add("(T, T)", Price::kUnit, {"bool", "timestamp", "duration"});
  add("(T, T)", Price::kCompareText, {"string", "bytes"});
  for (const char* parameters : {"(int, T)", "(uint, T)", "(double, T)"}) {
    add(parameters, Price::kUnit, {"int", "uint", "double"});
  }
}

// Kubernetes' own types refuse a value of another kind, where CEL's are
// unequal.
Datum Equals(const Arguments& args) {
  const Kind kind = args[0].kind();
  const bool is_strict =
      args[0].has_schema() || (kind >= Kind::kUrl && kind <= Kind::kCidr);
  if (is_strict && args[1].kind() != kind && args[1].kind() != Kind::kNull)
    return NoSuchOverload();
  return Datum::Bool(args[0] == args[1]);
}

Datum InMap(const Arguments& args) {
  const std::optional<Datum> value = args[1].Find(args[0]);
  return value && value->is_error() ? *value : Datum::Bool(value.has_value());
}

Datum Size(const Arguments& args) { return Datum::Int(args[0].size()); }
Datum Itself(const Arguments& args) { return args[0]; }

Datum Inserted(Datum map, const Datum& key, const Datum& value) {
  if (map.is_error()) return map;
  if (map.Find(key)) {
    return Datum::Error(absl::StrCat(
        "insert failed: key ", ToText(key).value_or(""), " already exists"));
  }
  return Datum::Insert(std::move(map), key, value);
}

Datum InsertedAll(const Arguments& args) {
  Datum map = std::move(args[0]);
  for (const auto& [key, value] : args[1].entries())
    map = Inserted(std::move(map), key, value);
  return map;
}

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
  for (const char* yes : {"1", "t", "T", "true", "TRUE", "True"}) {
    if (args[0].text() == yes) return Datum::Bool(true);
  }
  for (const char* no : {"0", "f", "F", "false", "FALSE", "False"}) {
    if (args[0].text() == no) return Datum::Bool(false);
  }
  return Unconvertible(Kind::kBool);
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

bool IsZeroValue(const Datum& datum) {
  switch (datum.kind()) {
    case Kind::kNull:
      return true;
    case Kind::kDouble:
      return datum.as_double() == 0;
    case Kind::kBool:
    case Kind::kInt:
    case Kind::kUint:
    case Kind::kDuration:
      return datum.as_int() == 0;
    case Kind::kTimestamp:
      return datum.as_time() == absl::UniversalEpoch();
    default:
      return datum.size() == 0;
  }
}

Datum Unwrapped(const Arguments& args) {
  std::vector<Datum> contents;
  for (const Datum& item : args[0].items()) {
    if (item.kind() != Kind::kOptional) return NoSuchOverload();
    if (item.has_content()) contents.push_back(item.content());
  }
  return Datum::List(std::move(contents));
}

template <bool kFirst>
Datum End(const Arguments& args) {
  const size_t size = args[0].size();
  return size == 0 ? Datum::None()
                   : Datum::Some(args[0].item(kFirst ? 0 : size - 1));
}

void AddArithmetic(FunctionTable& table) {
  static constexpr absl::string_view kNumbers[] = {"double", "int", "uint"};
  // Where an operand is dyn, their order decides what the other is taken for.
  table.Add("_+_(bytes, bytes) bytes", ConcatenatedText,
            Price::kConcatenateText);
  table.Add("_+_(T, T) T", Plus, Price::kUnit, {"double", "duration"});
  table.Add("_+_(duration, timestamp) timestamp", Plus);
  table.Add("_+_(timestamp, duration) timestamp", Plus);
  table.Add("_+_(int, int) int", Plus);
  table.Add(
      "_+_(list(A), list(A)) list(A)",
      [](const Arguments& args) {
        return Datum::Concatenate(std::move(args[0]), args[1]);
      },
      Price::kConcatenateLists);
  table.Add("_+_(string, string) string", ConcatenatedText,
            Price::kConcatenateText);
  table.Add("_+_(uint, uint) uint", Plus);
  table.Add("_-_(T, T) T", Minus, Price::kUnit,
            {"double", "duration", "int", "uint"});
  table.Add("_-_(timestamp, duration) timestamp", Minus);
  table.Add("_-_(timestamp, timestamp) duration", Minus);
  table.Add("_*_(T, T) T", Times, Price::kUnit, kNumbers);
  table.Add("_/_(T, T) T", Quotient, Price::kUnit, kNumbers);
  table.Add("_%_(T, T) T", Remainder, Price::kUnit, {"int", "uint"});
  table.Add("-_(T) T", Negation, Price::kUnit, {"double", "int"});
}

}  // namespace

Datum Sum(const Datum& left, const Datum& right) {
  if (left.kind() == Kind::kDuration && right.kind() == Kind::kTimestamp)
    return Sum(right, left);
  if (left.kind() == Kind::kTimestamp)
    return Shifted(left, absl::Nanoseconds(right.as_int()));
  if (left.kind() != right.kind()) return NoSuchOverload();
  if (left.kind() == Kind::kDouble)
    return Datum::Double(left.as_double() + right.as_double());
  return Narrow(left.kind(), left.as_wide() + right.as_wide());
}

void AddOperators(FunctionTable& table) {
  table.Add("_&&_(bool, bool) bool", nullptr, Price::kAnd);
  table.Add("_||_(bool, bool) bool", nullptr, Price::kOr);
  table.Add("_?_:_(bool, A, A) A", nullptr, Price::kConditional);
  table.Add("@not_strictly_false(bool) bool", nullptr);
  table.Add("_[_](list(A), int) A", nullptr, Price::kIndexList);
  table.Add("_[_](map(A, B), A) B", nullptr, Price::kIndexMap);
  table.Add("!_(bool) bool", [](const Arguments& args) {
    return Datum::Bool(args[0].is_false());
  });
  table.Add("_==_(A, A) bool", Equals, Price::kEquals);
  table.Add(
      "_!=_(A, A) bool",
      [](const Arguments& args) { return Datum::Bool(args[0] != args[1]); },
      Price::kCompareText);
  AddOrdering(table, "_<_", Ordered<std::is_lt>);
  AddOrdering(table, "_<=_", Ordered<std::is_lteq>);
  AddOrdering(table, "_>_", Ordered<std::is_gt>);
  AddOrdering(table, "_>=_", Ordered<std::is_gteq>);
  AddArithmetic(table);
  table.Add(
      "@in(A, list(A)) bool",
      [](const Arguments& args) {
        return Datum::Bool(ListContains(args[1], args[0]));
      },
      Price::kInList);
  table.Add("@in(A, map(A, B)) bool", InMap);
  for (const char* signature : {"size(T) int", "T.size() int"}) {
    table.Add(signature, Size, Price::kUnit,
              {"bytes", "list(A)", "map(A, B)", "string"});
  }
  table.Add("cel.@mapInsert(map(A, B), A, B) map(A, B)",
            [](const Arguments& args) {
              return Inserted(std::move(args[0]), args[1], args[2]);
            });
  table.Add("cel.@mapInsert(map(A, B), map(A, B)) map(A, B)", InsertedAll);
}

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
  table.Add("duration(int) duration", [](const Arguments&) {
    return Datum::Error(
        "type conversion error from 'int' to 'google.protobuf.Duration'");
  });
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

void AddOptionals(FunctionTable& table) {
  table.Add("optional.of(A) Optional(A)",
            [](const Arguments& args) { return Datum::Some(args[0]); });
  table.Add(
      "optional.ofNonZeroValue(A) Optional(A)", [](const Arguments& args) {
        return IsZeroValue(args[0]) ? Datum::None() : Datum::Some(args[0]);
      });
  table.Add("optional.none() Optional(A)",
            [](const Arguments&) { return Datum::None(); });
  table.Add("Optional(A).value() A", [](const Arguments& args) {
    return args[0].has_content() ? args[0].content()
                                 : Datum::Error("optional.none() dereference");
  });
  table.Add("Optional(A).hasValue() bool", [](const Arguments& args) {
    return Datum::Bool(args[0].has_content());
  });
  table.Add("Optional(A).or(Optional(A)) Optional(A)", nullptr,
            Price::kOptionalOr);
  table.Add("Optional(A).orValue(A) A", nullptr, Price::kOptionalOr);
  table.Add("_[?_](T, int) Optional(A)", nullptr, Price::kOptionalIndex,
            {"list(A)", "Optional(list(A))"});
  table.Add("_[?_](T, A) Optional(B)", nullptr, Price::kOptionalIndex,
            {"map(A, B)", "Optional(map(A, B))"});
  table.Add("_[_](Optional(list(A)), int) Optional(A)", nullptr,
            Price::kIndexOptional);
  table.Add("_[_](Optional(map(A, B)), A) Optional(B)", nullptr,
            Price::kIndexOptional);
  table.Add("list(A).first() Optional(A)", End<true>);
  table.Add("list(A).last() Optional(A)", End<false>);
  table.Add("optional.unwrap(list(Optional(A))) list(A)", Unwrapped);
  table.Add("list(Optional(A)).unwrapOpt() list(A)", Unwrapped);
}

const FunctionTable& Library() {
  static const FunctionTable* const library = [] {
    auto* table = new FunctionTable;
    for (const auto add :
         {AddOperators, AddConversions, AddTimes, AddOptionals, AddLists,
          AddStrings, AddPatterns, AddUrls, AddNetworks, AddQuantities,
          AddSemvers, AddNamedFormats}) {
      add(*table);
    }
    table->set_dialect(Dialect::kLatest);
    AddListsExtension(*table);
    return table;
  }();
  return *library;
}

}  // namespace reckon::cel
