// The standard string functions, the strings extension and patterns. Indexes
// count code points.

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "model/base/utf8.h"
#include "model/cel/library/format_string.h"
#include "model/cel/library/library.h"
#include "model/cel/text.h"

namespace reckon::cel {
namespace {

constexpr size_t kMaxBytes = kMaxWeight * kBytesPerWeight;

Datum OutOfRange(int64_t index) {
  return Datum::Error(absl::StrCat("index out of range: ", index));
}

// An optional last argument that limits a count. Negative means no limit.
uint64_t Limit(const Arguments& args, size_t index) {
  return args.size() > index && args[index].as_int() >= 0 ? args[index].as_int()
                                                          : -1;
}

Datum Between(const Datum& text, int64_t start, int64_t end) {
  const size_t from = OffsetOfCodePoint(text.text(), start);
  return Datum::String(
      text.text().substr(from, OffsetOfCodePoint(text.text(), end) - from));
}

Datum CharAt(const Arguments& args) {
  const int64_t index = args[1].as_int();
  if (args[1].as_uint() > args[0].size()) return OutOfRange(index);
  return Between(args[0], index, index + 1);
}

Datum Substring(const Arguments& args) {
  const int64_t size = args[0].size();
  const int64_t start = args[1].as_int();
  const int64_t end = args.size() > 2 ? args[2].as_int() : size;
  if (args.size() > 2 && start > end) {
    return Datum::Error(absl::StrCat("invalid substring range. start: ", start,
                                     ", end: ", end));
  }
  if (start < 0 || start > size) return OutOfRange(start);
  return end > size ? OutOfRange(end) : Between(args[0], start, end);
}

// The first library finds an empty text even beyond the end.
template <bool kLast, bool kFirstLibrary>
Datum IndexOf(const Arguments& args) {
  const absl::string_view text = args[0].text(), part = args[1].text();
  const bool has_start = args.size() > 2;
  const int64_t size = args[0].size();
  const int64_t start = has_start ? args[2].as_int() : kLast ? size : 0;
  if (part.empty() && kFirstLibrary) return Datum::Int(start);
  if (start < 0) return OutOfRange(start);
  if (part.empty()) return Datum::Int(std::min(start, size));
  if (has_start && start >= size) return Datum::Int(-1);
  const size_t from = OffsetOfCodePoint(text, start);
  const size_t found = kLast ? text.rfind(part, from) : text.find(part, from);
  return Datum::Int(
      found == text.npos ? -1 : CountCodePoints(text.substr(0, found)));
}

Datum Replace(const Arguments& args) {
  absl::string_view rest = args[0].text();
  const absl::string_view old = args[1].text();
  std::string out;
  for (uint64_t done = 0, limit = Limit(args, 3); done < limit; ++done) {
    // An empty text is found before each code point, and at the end.
    const bool advances = old.empty() && done > 0;
    const size_t found = advances ? OffsetOfCodePoint(rest, 1) : rest.find(old);
    if (found == rest.npos || (advances && rest.empty())) break;
    absl::StrAppend(&out, rest.substr(0, found), args[2].text());
    if (out.size() > kMaxBytes) return TooLarge();
    rest.remove_prefix(found + old.size());
  }
  return Datum::String(absl::StrCat(out, rest));
}

Datum Split(const Arguments& args) {
  absl::string_view rest = args[0].text();
  const absl::string_view separator = args[1].text();
  const uint64_t limit = Limit(args, 2);
  std::vector<Value> parts;
  if (limit == 0 || (separator.empty() && rest.empty())) return Datum::List({});
  while (parts.size() + 1 < limit) {
    const size_t end =
        separator.empty() ? OffsetOfCodePoint(rest, 1) : rest.find(separator);
    if (end >= rest.size()) break;
    parts.emplace_back(rest.substr(0, end));
    rest.remove_prefix(end + separator.size());
  }
  parts.emplace_back(rest);
  return Datum::View(Value::Array(std::move(parts)));
}

Datum Join(const Arguments& args) {
  std::string out;
  absl::string_view separator;
  for (const Datum& item : args[0].items()) {
    if (item.kind() != Kind::kString) {
      return Datum::Error(
          absl::StrCat("join: invalid input: ", ToText(item).value_or("")));
    }
    absl::StrAppend(&out, separator, item.text());
    if (out.size() > kMaxBytes) return TooLarge();
    if (args.size() > 1) separator = args[1].text();
  }
  return Datum::String(out);
}

Datum Quote(const Arguments& args) {
  const std::string escaped =
      absl::StrReplaceAll(args[0].text(), {{"\a", "\\a"},
                                           {"\b", "\\b"},
                                           {"\f", "\\f"},
                                           {"\n", "\\n"},
                                           {"\r", "\\r"},
                                           {"\t", "\\t"},
                                           {"\v", "\\v"},
                                           {"\\", "\\\\"},
                                           {"\"", "\\\""}});
  return Datum::String(absl::StrCat("\"", escaped, "\""));
}

// At most `limit` matches that do not overlap, from the left.
std::vector<std::string> Matches(const RE2& pattern, absl::string_view text,
                                 uint64_t limit) {
  std::vector<std::string> matches;
  const re2::StringPiece whole(text.data(), text.size());
  re2::StringPiece match;
  size_t at = 0, last_end = text.npos;
  while (matches.size() < limit && at <= text.size() &&
         pattern.Match(whole, at, text.size(), RE2::UNANCHORED, &match, 1)) {
    const size_t end = match.end() - whole.begin();
    // An empty match right after another one does not count.
    if (!match.empty() || end != last_end)
      matches.emplace_back(match.data(), match.size());
    at = end > at
             ? end
             : at + std::max<size_t>(1, OffsetOfCodePoint(text.substr(at), 1));
    last_end = end;
  }
  return matches;
}

Datum IsMatch(const Arguments& args) {
  const absl::string_view text = args[0].text();
  return Datum::Bool(
      RE2::PartialMatch({text.data(), text.size()}, *args.pattern));
}

Datum Find(const Arguments& args) {
  const std::vector<std::string> matches =
      Matches(*args.pattern, args[0].text(), 1);
  return Datum::String(matches.empty() ? "" : matches[0]);
}

Datum FindAll(const Arguments& args) {
  return ListOfStrings(Matches(*args.pattern, args[0].text(), Limit(args, 2)));
}

}  // namespace

void AddStrings(FunctionTable& table) {
  table.Add(
      "string.contains(string) bool",
      [](const Arguments& args) {
        return Datum::Bool(absl::StrContains(args[0].text(), args[1].text()));
      },
      Price::kContains);
  table.Add(
      "string.startsWith(string) bool",
      [](const Arguments& args) {
        return Datum::Bool(absl::StartsWith(args[0].text(), args[1].text()));
      },
      Price::kAffix);
  table.Add(
      "string.endsWith(string) bool",
      [](const Arguments& args) {
        return Datum::Bool(absl::EndsWith(args[0].text(), args[1].text()));
      },
      Price::kAffix);
  table.Add(
      "string.lowerAscii() string",
      [](const Arguments& args) {
        return Datum::String(absl::AsciiStrToLower(args[0].text()));
      },
      Price::kRewrite);
  table.Add(
      "string.upperAscii() string",
      [](const Arguments& args) {
        return Datum::String(absl::AsciiStrToUpper(args[0].text()));
      },
      Price::kRewrite);
  table.Add(
      "string.trim() string",
      [](const Arguments& args) {
        return Datum::String(Trimmed(args[0].text()));
      },
      Price::kRewrite);
  table.Add(
      "string.format(list(dyn)) string",
      [](const Arguments& args) {
        return FormatString(args[0].text(), args[1]);
      },
      Price::kFormat);
  table.Add("string.charAt(int) string", CharAt);
  for (const bool is_first : {true, false}) {
    table.set_dialect({.library = is_first ? Dialect::Library::kFirst
                                           : Dialect::Library::kLater});
    table.Add("string.indexOf(T) int",
              is_first ? IndexOf<false, true> : IndexOf<false, false>,
              Price::kTraverse, {"string", "string, int"});
    table.Add("string.lastIndexOf(T) int",
              is_first ? IndexOf<true, true> : IndexOf<true, false>,
              Price::kTraverse, {"string", "string, int"});
  }
  table.set_dialect({});
  table.Add("string.substring(T) string", Substring, Price::kRewrite,
            {"int", "int, int"});
  table.Add("string.replace(string, T) string", Replace, Price::kReplace,
            {"string", "string, int"});
  table.Add("string.split(T) list(string)", Split, Price::kSplit,
            {"string", "string, int"});
  table.Add("list(string).join() string", Join, Price::kJoin);
  table.Add("list(string).join(string) string", Join, Price::kJoin);
  table.Add("strings.quote(string) string", Quote, Price::kQuote);
}

void AddPatterns(FunctionTable& table) {
  table.set_dialect({.library = Dialect::Library::kFirst});
  table.Add("matches(string, string) bool", IsMatch);
  table.set_dialect({.library = Dialect::Library::kLater});
  table.Add("matches(string, string) bool", IsMatch, Price::kMatches);
  table.set_dialect({});
  table.Add("string.matches(string) bool", IsMatch, Price::kMatches);
  table.Add("string.find(string) string", Find, Price::kFind);
  table.Add("string.findAll(T) list(string)", FindAll, Price::kFind,
            {"string", "string, int"});
}

}  // namespace reckon::cel
