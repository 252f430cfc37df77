#include "model/yaml/scalar.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "model/base/go_format.h"
#include "model/base/utf8.h"

namespace reckon {
namespace {

// Whether `text` is one of the words in lower case, capitalised or in capitals.
bool IsWord(absl::string_view text,
            std::initializer_list<absl::string_view> words) {
  return std::any_of(words.begin(), words.end(), [&](absl::string_view word) {
    return absl::EqualsIgnoreCase(text, word) &&
           (text.substr(1) == word.substr(1) ||
            text == absl::AsciiStrToUpper(word));
  });
}

bool Matches(absl::string_view text, const RE2& pattern) {
  return RE2::FullMatch({text.data(), text.size()}, pattern);
}

std::optional<Value> ParseInteger(absl::string_view text) {
  const bool negative = absl::ConsumePrefix(&text, "-");
  if (!negative) absl::ConsumePrefix(&text, "+");
  int base = 10;
  if (text.size() > 1 && text[0] == '0') {
    const char mark = absl::ascii_tolower(text[1]);
    base = mark == 'x' ? 16 : mark == 'b' ? 2 : 8;
    if (base != 8 || mark == 'o') text.remove_prefix(2);
  }
  uint64_t size = 0;
  const auto parsed = std::from_chars(text.begin(), text.end(), size, base);
  if (parsed.ec != std::errc() || parsed.ptr != text.end()) return std::nullopt;
  constexpr uint64_t kLargest = std::numeric_limits<int64_t>::max();
  if (size <= kLargest + negative) return Value(negative ? 0 - size : size);
  if (negative) return std::nullopt;
  return Value(static_cast<double>(size));
}

std::optional<Value> ParseNumber(absl::string_view text) {
  static const RE2 kFloat(
      R"([-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?)");
  for (const absl::string_view prefix : {".", "+.", "-."}) {
    if (absl::StartsWith(text, prefix) &&
        IsWord(text.substr(prefix.size()), {"inf"})) {
      return Value(prefix == "-." ? -HUGE_VAL : HUGE_VAL);
    }
  }
  if (text == ".nan" || text == ".NaN" || text == ".NAN") {
    return Value(std::nan(""));
  }
  if (absl::StartsWith(text, "._")) return std::nullopt;
  const std::string digits = absl::StrReplaceAll(text, {{"_", ""}});
  if (std::optional<Value> integer = ParseInteger(digits)) return integer;
  double number = 0;
  if (Matches(digits, kFloat) && absl::SimpleAtod(digits, &number) &&
      std::isfinite(number)) {
    return Value(number);
  }
  return std::nullopt;
}

template <typename Float>
std::string FormatFloat(Float number) {
  if (std::isnan(number)) return ".nan";
  if (std::isinf(number)) return number > 0 ? ".inf" : "-.inf";
  return GoFloat(number);
}

}  // namespace

Value ResolvePlainScalar(absl::string_view text) {
  if (text.empty() || text == "~") return nullptr;
  if (absl::ascii_isdigit(text[0]) || absl::StrContains("+-.", text[0])) {
    return ParseNumber(text).value_or(text);
  }
  if (text.size() > 5) return text;
  if (IsWord(text, {"null"})) return nullptr;
  if (IsWord(text, {"true", "yes", "y", "on"})) return true;
  if (IsWord(text, {"false", "no", "n", "off"})) return false;
  return text;
}

absl::StatusOr<Value> ResolveTaggedScalar(absl::string_view tag,
                                          absl::string_view text) {
  if (!absl::ConsumePrefix(&tag, "tag:yaml.org,2002:")) return Value(text);
  if (tag == "binary") {
    std::string bytes;
    if (absl::Base64Unescape(text, &bytes)) return AsUtf8(bytes);
    return absl::InvalidArgumentError(
        "!!binary value contains invalid base64 data");
  }
  const Value value = ResolvePlainScalar(text);
  const std::pair<absl::string_view, bool> fits[] = {
      {"null", value.is_null()},
      {"bool", value.is_bool()},
      {"int", value.is_int()},
      {"float", value.is_number()}};
  for (const auto& [name, fit] : fits) {
    if (tag != name) continue;
    if (fit) return value;
    return absl::InvalidArgumentError(
        absl::StrCat("cannot decode the value as a !!", tag));
  }
  return Value(text);
}

bool NeedsQuotes(absl::string_view text) {
  // Other YAML 1.1 readers take these for times and base-60 numbers.
  static const RE2 kTimeLike(
      R"(\d{4}-\d\d?-\d\d?([Tt]\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[-+]\d\d:\d\d))"
      R"(| \d\d?:\d\d?:\d\d?(\.\d+)?)?)"
      R"(|[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?)");
  return !ResolvePlainScalar(text).is_string() || Matches(text, kTimeLike);
}

absl::StatusOr<Value> KeyAsString(const Value& key) {
  if (key.is_string()) return key;
  if (key.is_int()) return Value(absl::StrCat(key.as_int()));
  if (key.is_bool()) return Value(key.as_bool() ? "true" : "false");
  if (key.is_double()) {
    return Value(FormatFloat(static_cast<float>(key.as_double())));
  }
  return absl::InvalidArgumentError(
      key.is_null() ? "a key is null; quote it"
                    : "a key is itself a map or a list; is this a template "
                      "that was not rendered?");
}

std::string FormatYamlFloat(double number) { return FormatFloat(number); }

}  // namespace reckon
