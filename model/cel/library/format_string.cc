#include "model/cel/library/format_string.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "model/base/check.h"
#include "model/cel/shape.h"
#include "model/meta/field_error.h"

namespace reckon::cel {
namespace {

constexpr absl::string_view kWhileFormatting = "error during formatting: ";
constexpr int kMaxPrecision = 255;

struct Clause {
  char verb = 0;  // None at the end of the format.
  int precision = 6;
};

// Moves plain text to `out`, and reads the clause for the argument at `index`.
absl::StatusOr<Clause> NextClause(absl::string_view& rest, size_t index,
                                  size_t count, std::string& out) {
  const auto malformed = [](absl::string_view why) {
    return absl::InvalidArgumentError(
        absl::StrCat("could not parse formatting clause: ", why));
  };
  Clause clause;
  while (!absl::ConsumePrefix(&rest, "%") || absl::StartsWith(rest, "%")) {
    if (rest.empty()) return clause;
    out += rest[0];
    rest.remove_prefix(1);
  }
  if (rest.empty())
    return absl::InvalidArgumentError("unexpected end of string");
  if (index >= count)
    return absl::InvalidArgumentError(
        absl::StrCat("index ", index, " out of range"));
  if (absl::ConsumePrefix(&rest, ".")) {
    const size_t digits = rest.find_first_not_of("0123456789");
    if (digits == rest.npos) {
      return malformed(
          "error while parsing precision: could not find end of precision "
          "specifier");
    }
    if (!absl::SimpleAtoi(rest.substr(0, digits), &clause.precision)) {
      return malformed(
          absl::StrCat("error while parsing precision: error while converting "
                       "precision to integer: strconv.Atoi: parsing ",
                       Quoted(rest.substr(0, digits)), ": invalid syntax"));
    }
    clause.precision = std::min(clause.precision, kMaxPrecision);
    rest.remove_prefix(digits);
  }
  clause.verb = rest[0];
  if (!absl::StrContains("sdfebxXo", clause.verb)) {
    return malformed(absl::StrCat("unrecognized formatting clause \"",
                                  rest.substr(0, 1), "\""));
  }
  rest.remove_prefix(1);
  return clause;
}

bool Accepts(char verb, Kind kind) {
  const bool is_integer = kind == Kind::kInt || kind == Kind::kUint;
  switch (verb) {
    case 's':
      return kind <= Kind::kMap || kind == Kind::kType;
    case 'f':
    case 'e':
      return kind == Kind::kDouble || kind == Kind::kString;
    case 'b':
      return is_integer || kind == Kind::kBool;
    case 'x':
    case 'X':
      return is_integer || kind == Kind::kString || kind == Kind::kBytes;
    default:
      return is_integer;
  }
}

absl::Status Misuse(char verb, absl::string_view type) {
  static constexpr std::pair<char, absl::string_view> kComplaints[] = {
      {'s',
       "string clause can only be used on strings, bools, bytes, ints, "
       "doubles, maps, lists, types, durations, and timestamps"},
      {'d', "decimal clause can only be used on integers"},
      {'f', "fixed-point clause can only be used on doubles"},
      {'e', "scientific clause can only be used on doubles"},
      {'b', "only integers and bools can be formatted as binary"},
      {'o', "octal clause can only be used on integers"},
      {'x',
       "only integers, byte buffers, and strings can be formatted as hex"}};
  const auto* found = kComplaints;
  while (found->first != absl::ascii_tolower(verb)) ++found;
  return absl::InvalidArgumentError(
      absl::StrCat(found->second, ", was given ", type));
}

// Inside a list or a map, values are written as literals.
absl::StatusOr<std::string> AsLiteral(const Datum& datum) {
  std::vector<std::string> parts;
  switch (datum.kind()) {
    case Kind::kString:
      return Quoted(datum.text());
    case Kind::kBytes:
      return "b" + Quoted(datum.text());
    case Kind::kDouble:
      return std::isfinite(datum.as_double())
                 ? absl::StrFormat("%.6f", datum.as_double())
                 : Quoted(*ToText(datum));
    case Kind::kDuration:
      return absl::StrCat("duration(", Quoted(*ToText(datum)), ")");
    case Kind::kTimestamp:
      return absl::StrCat("timestamp(", Quoted(*ToText(datum)), ")");
    case Kind::kList:
      for (const Datum& item : datum.items()) {
        RECKON_ASSIGN_OR_RETURN(parts.emplace_back(), AsLiteral(item));
      }
      return absl::StrCat("[", absl::StrJoin(parts, ", "), "]");
    case Kind::kMap:
      for (const auto& [key, value] : datum.entries()) {
        RECKON_ASSIGN_OR_RETURN(const std::string key_text, AsLiteral(key));
        RECKON_ASSIGN_OR_RETURN(const std::string value_text, AsLiteral(value));
        parts.push_back(absl::StrCat(key_text, ":", value_text));
      }
      std::sort(parts.begin(), parts.end());
      return absl::StrCat("{", absl::StrJoin(parts, ", "), "}");
    default:
      if (Accepts('s', datum.kind())) return *ToText(datum);
      return absl::InvalidArgumentError(
          absl::StrCat("no formatting function for ", KindName(datum.kind())));
  }
}

// As American English has it: "1,234.50", and "1.234500×10⁰³".
std::string AsDecimal(double number, const Clause& clause) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "∞" : "-∞";
  if (clause.verb == 'e') {
    const std::string text = absl::StrFormat("%e", number);
    const size_t mark = text.find('e');
    return text.substr(0, mark) +
           absl::StrReplaceAll(text.substr(mark), {{"e", "×10"},
                                                   {"+", ""},
                                                   {"-", "⁻"},
                                                   {"0", "⁰"},
                                                   {"1", "¹"},
                                                   {"2", "²"},
                                                   {"3", "³"},
                                                   {"4", "⁴"},
                                                   {"5", "⁵"},
                                                   {"6", "⁶"},
                                                   {"7", "⁷"},
                                                   {"8", "⁸"},
                                                   {"9", "⁹"}});
  }
  std::string text = absl::StrFormat("%.*f", clause.precision, number);
  const size_t first_digit = text[0] == '-';
  for (size_t at = std::min(text.find('.'), text.size());
       at > first_digit + 3;) {
    text.insert(at -= 3, ",");
  }
  return text;
}

std::string InBase(const Datum& integer, int base) {
  char text[66];
  return {
      text,
      integer.kind() == Kind::kUint
          ? std::to_chars(text, std::end(text), integer.as_uint(), base).ptr
          : std::to_chars(text, std::end(text), integer.as_int(), base).ptr};
}

absl::StatusOr<std::string> Apply(const Clause& clause, const Datum& datum) {
  const Kind kind = datum.kind();
  if (!Accepts(clause.verb, kind)) return Misuse(clause.verb, KindName(kind));
  switch (clause.verb) {
    case 's':
      if (kind == Kind::kList || kind == Kind::kMap) return AsLiteral(datum);
      return *ToText(datum);
    case 'f':
    case 'e':
      if (kind == Kind::kDouble) return AsDecimal(datum.as_double(), clause);
      if (datum.text() == "NaN") return AsDecimal(NAN, clause);
      if (datum.text() == "Infinity") return AsDecimal(INFINITY, clause);
      if (datum.text() == "-Infinity") return AsDecimal(-INFINITY, clause);
      return Misuse(clause.verb, KindName(kind));
    case 'x':
    case 'X': {
      const std::string hex = datum.is_number()
                                  ? InBase(datum, 16)
                                  : absl::BytesToHexString(datum.text());
      return clause.verb == 'X' ? absl::AsciiStrToUpper(hex) : hex;
    }
    default:
      return InBase(datum, clause.verb == 'b'   ? 2
                           : clause.verb == 'o' ? 8
                                                : 10);
  }
}

// The part of an argument whose type the verb cannot take, if any.
const Node* Unfit(char verb, const Node& argument) {
  if (argument.type.kind != Kind::kDyn && !Accepts(verb, argument.type.kind))
    return &argument;
  if (argument.form == Node::Form::kList || argument.form == Node::Form::kMap) {
    for (const Node& child : argument.children) {
      if (const Node* unfit = Unfit(verb, child)) return unfit;
    }
  }
  return nullptr;
}

}  // namespace

Datum FormatString(absl::string_view format, const Datum& arguments) {
  std::string out;
  for (size_t index = 0; out.size() <= kMaxWeight * kBytesPerWeight; ++index) {
    const absl::StatusOr<Clause> clause =
        NextClause(format, index, arguments.size(), out);
    if (!clause.ok()) return Datum::Error(clause.status().message());
    if (clause->verb == 0) return Datum::String(out);
    const absl::StatusOr<std::string> text =
        Apply(*clause, arguments.item(index));
    if (!text.ok())
      return Datum::Error(
          absl::StrCat(kWhileFormatting, text.status().message()));
    out += *text;
  }
  return TooLarge();
}

void CheckFormatCall(const Node& call, Issues& issues) {
  absl::string_view format = call.children[0].constant->text();
  const std::vector<Node>& arguments = call.children[1].children;
  std::string ignored;
  size_t index = 0;
  for (;; ++index) {
    const absl::StatusOr<Clause> clause =
        NextClause(format, index, arguments.size(), ignored);
    if (!clause.ok())
      return issues.Add(call.offset, std::string(clause.status().message()));
    if (clause->verb == 0) break;
    if (const Node* unfit = Unfit(clause->verb, arguments[index])) {
      const Type& type = unfit->type;
      const absl::Status misuse = Misuse(
          clause->verb, type.shape ? type.shape->name : KindName(type.kind));
      return issues.Add(unfit->offset,
                        absl::StrCat(kWhileFormatting, misuse.message()));
    }
  }
  if (index < arguments.size()) {
    issues.Add(
        call.offset,
        absl::StrCat("too many arguments supplied to string.format (expected ",
                     index, ", got ", arguments.size(), ")"));
  }
}

}  // namespace reckon::cel
