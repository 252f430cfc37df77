#include "model/meta/quantity.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "model/base/check.h"
#include "model/json.h"

namespace reckon {
namespace {

using Format = Quantity::Format;

constexpr int kNano = -9;
// Bounds the digits that a sum can need.
constexpr int kMaxExponent = 10000;
constexpr int64_t kMaxInt64 = std::numeric_limits<int64_t>::max();
constexpr absl::string_view kDigits = "0123456789";
// Powers of 1000 from a billionth, and of 1024 from one.
constexpr absl::string_view kDecimalSuffixes[] = {"n", "u", "m", "",  "k",
                                                  "M", "G", "T", "P", "E"};
constexpr absl::string_view kBinarySuffixes[] = {"",   "Ki", "Mi", "Gi",
                                                 "Ti", "Pi", "Ei"};

struct Notation {
  Format format;
  int power;  // Of 1024 for kBinarySi, else of 10.
};

// Takes the leading run of `allowed` characters off `text`.
absl::string_view TakeRun(absl::string_view& text, absl::string_view allowed) {
  const absl::string_view run = text.substr(0, text.find_first_not_of(allowed));
  text.remove_prefix(run.size());
  return run;
}

// Takes a sign off `text`, and tells whether it was a minus.
bool TakeSign(absl::string_view& text) {
  return !absl::ConsumePrefix(&text, "+") && absl::ConsumePrefix(&text, "-");
}

absl::Status Malformed() {
  return absl::InvalidArgumentError(
      "quantities must match the regular expression "
      "'^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'");
}

absl::StatusOr<Notation> ParseSuffix(absl::string_view suffix) {
  for (int i = 0; i < std::ssize(kDecimalSuffixes); ++i) {
    if (suffix == kDecimalSuffixes[i]) {
      return Notation{Format::kDecimalSi, kNano + 3 * i};
    }
  }
  for (int i = 1; i < std::ssize(kBinarySuffixes); ++i) {
    if (suffix == kBinarySuffixes[i]) return Notation{Format::kBinarySi, i};
  }
  absl::string_view rest = suffix;
  const absl::string_view letters = TakeRun(rest, "eEinumkKMGTP");
  TakeSign(rest);
  TakeRun(rest, kDigits);
  if (!rest.empty()) return Malformed();
  int power = 0;
  if ((letters != "e" && letters != "E") ||
      !absl::SimpleAtoi(suffix.substr(1), &power) || power > kMaxExponent ||
      power < -kMaxExponent) {
    return absl::InvalidArgumentError("unable to parse quantity's suffix");
  }
  return Notation{Format::kDecimalExponent, power};
}

// Whether the API reads this number into 64 bits, which is also when it lets
// the digits be missing.
bool IsShort(absl::string_view whole, absl::string_view fraction,
             Notation notation) {
  const int64_t width = std::max<int64_t>(std::ssize(whole), 1);
  if (notation.format == Format::kBinarySi) {
    return fraction.empty() && width + int64_t{3} * notation.power <= 14;
  }
  return width + std::ssize(fraction) <= 18 &&
         notation.power - std::ssize(fraction) >= kNano;
}

// The API's quick test of a short number. It passes some odd spellings, such
// as "+1" and "1.500", which are then stored as they came.
bool LooksCanonical(absl::string_view whole, absl::string_view fraction,
                    Notation notation) {
  if (whole.empty()) return false;
  if (notation.format == Format::kBinarySi) {
    int64_t number = 0;
    return absl::SimpleAtoi(whole, &number) && number % 8 != 0;
  }
  return (notation.power - std::ssize(fraction)) % 3 == 0 &&
         !absl::EndsWith(absl::StrCat(whole, fraction), "000");
}

// left * `factor` + right * `sign`, which must not be negative.
std::string Combine(absl::string_view left, int factor, absl::string_view right,
                    int sign) {
  const auto digit = [](absl::string_view number, size_t place) {
    return place < number.size() ? number[number.size() - 1 - place] - '0' : 0;
  };
  std::string result;
  int carry = 0;
  for (size_t place = 0;
       place < std::max(left.size(), right.size()) || carry > 0; ++place) {
    const int sum =
        digit(left, place) * factor + digit(right, place) * sign + carry;
    carry = sum < 0 ? -1 : sum / 10;
    result.push_back(static_cast<char>('0' + sum - carry * 10));
  }
  std::reverse(result.begin(), result.end());
  return result;
}

}  // namespace

Quantity::Quantity(int64_t amount, Format format)
    : Quantity(amount < 0,
               std::string(absl::StripPrefix(absl::StrCat(amount), "-")), 0,
               format) {}

Quantity::Quantity(bool negative, std::string digits, int exponent,
                   Format format)
    : digits_(std::move(digits)), format_(format) {
  digits_.erase(0, digits_.find_first_not_of('0'));
  if (digits_.empty()) return;
  const size_t significant = digits_.find_last_not_of('0') + 1;
  negative_ = negative;
  exponent_ = exponent + static_cast<int>(digits_.size() - significant);
  digits_.resize(significant);
}

absl::StatusOr<Quantity> Quantity::Parse(absl::string_view text) {
  if (text.empty()) return Malformed();
  absl::string_view rest = text;
  const bool negative = TakeSign(rest);
  const bool has_zeros = !TakeRun(rest, "0").empty();
  const absl::string_view whole = TakeRun(rest, kDigits);
  const absl::string_view fraction =
      absl::ConsumePrefix(&rest, ".") ? TakeRun(rest, kDigits) : "";
  RECKON_ASSIGN_OR_RETURN(const Notation notation, ParseSuffix(rest));

  std::string digits = absl::StrCat(whole, fraction);
  const bool is_short = IsShort(whole, fraction, notation);
  if (digits.empty() && !has_zeros && !is_short) {
    return absl::InvalidArgumentError(
        "unable to parse numeric part of quantity");
  }
  const bool binary = notation.format == Format::kBinarySi;
  for (int i = 0; binary && i < notation.power; ++i) {
    digits = Combine(digits, 1024, "", 0);
  }
  const int exponent =
      (binary ? 0 : notation.power) - static_cast<int>(fraction.size());
  Quantity result =
      Quantity(false, std::move(digits), exponent, notation.format)
          .RoundedUp(kNano);
  if (binary) {
    result = std::min(result, Quantity(kMaxInt64, Format::kBinarySi));
    if (!result.is_zero() && result < Quantity(1)) {
      result.format_ = Format::kDecimalSi;
    }
  }
  if (negative) result = -result;
  if (is_short && LooksCanonical(whole, fraction, notation)) {
    result.spelling_ = std::string(text);
  }
  return result;
}

Quantity Quantity::Of(const Value& value) {
  return (value.is_number() ? Parse(ToJson(value)) : Parse(value.as_string()))
      .value_or(Quantity());
}

std::string Quantity::DigitsIn(int exponent) const {
  return digits_ + std::string(exponent_ - exponent, '0');
}

std::optional<std::string> Quantity::ToBinaryString() const {
  std::optional<int64_t> number = AsInt64();
  if (!number || (*number > -1024 && *number < 1024)) return std::nullopt;
  int power = 0;
  for (; *number % 1024 == 0; *number /= 1024) ++power;
  return absl::StrCat(*number, kBinarySuffixes[power]);
}

std::string Quantity::ToString() const {
  if (!spelling_.empty()) return spelling_;
  if (is_zero()) return "0";
  if (format_ == Format::kBinarySi) {
    if (std::optional<std::string> text = ToBinaryString()) return *text;
  }
  const int step = (exponent_ - kNano) / 3;
  const int power = kNano + 3 * step;
  std::string text = absl::StrCat(negative_ ? "-" : "", DigitsIn(power));
  if (format_ == Format::kDecimalExponent) {
    if (power != 0) absl::StrAppend(&text, "e", power);
  } else if (step < std::ssize(kDecimalSuffixes)) {
    // Beyond exa the API, too, writes no suffix.
    absl::StrAppend(&text, kDecimalSuffixes[step]);
  }
  return text;
}

std::optional<int64_t> Quantity::AsInt64() const {
  int64_t number = 0;
  if (is_zero()) return number;
  if (exponent_ < 0 ||
      !absl::SimpleAtoi(absl::StrCat(negative_ ? "-" : "", DigitsIn(0)),
                        &number)) {
    return std::nullopt;
  }
  return number;
}

int64_t Quantity::Scaled(int exponent) const {
  Quantity scaled = RoundedUp(exponent);
  scaled.exponent_ -= exponent;
  return scaled.AsInt64().value_or(negative_ ? -kMaxInt64 - 1 : kMaxInt64);
}

double Quantity::AsDouble() const {
  double number = 0;
  RECKON_CHECK(
      absl::SimpleAtod(absl::StrCat("0", digits_, "e", exponent_), &number));
  return negative_ ? -number : number;
}

Quantity Quantity::RoundedUp(int exponent) const {
  if (is_zero() || exponent_ >= exponent) return *this;
  const size_t dropped = std::min<size_t>(exponent - exponent_, digits_.size());
  return {negative_,
          Combine(digits_.substr(0, digits_.size() - dropped), 1, "1", 1),
          exponent, format_};
}

Quantity Quantity::operator-() const {
  return {!negative_, digits_, exponent_, format_};
}

Quantity operator+(const Quantity& left, const Quantity& right) {
  const auto magnitude = [](const Quantity& quantity) {
    return quantity.negative_ ? -quantity : quantity;
  };
  const bool left_larger = magnitude(left) >= magnitude(right);
  const Quantity& larger = left_larger ? left : right;
  const Quantity& smaller = left_larger ? right : left;
  const int exponent = std::min(left.exponent_, right.exponent_);
  return {larger.negative_,
          Combine(larger.DigitsIn(exponent), 1, smaller.DigitsIn(exponent),
                  left.negative_ == right.negative_ ? 1 : -1),
          exponent, left.is_zero() ? right.format_ : left.format_};
}

std::strong_ordering operator<=>(const Quantity& left, const Quantity& right) {
  if (left.sign() != right.sign() || left.is_zero()) {
    return left.sign() <=> right.sign();
  }
  std::strong_ordering order = std::ssize(left.digits_) + left.exponent_ <=>
                               std::ssize(right.digits_) + right.exponent_;
  if (std::is_eq(order)) order = left.digits_ <=> right.digits_;
  return left.negative_ ? 0 <=> order : order;
}

}  // namespace reckon
