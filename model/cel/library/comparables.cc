// Quantities and semantic versions, which compare through the same methods.

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "model/base/check.h"
#include "model/cel/library/library.h"
#include "model/meta/field_error.h"
#include "model/meta/quantity.h"

namespace reckon::cel {
namespace {

constexpr absl::string_view kDigits = "0123456789";

struct Comparable : Opaque {
  virtual std::strong_ordering CompareTo(const Opaque& other) const = 0;
  bool Equals(const Opaque& other) const override {
    return std::is_eq(CompareTo(other));
  }
};

std::strong_ordering Order(const Arguments& args) {
  return args[0].as<Comparable>().CompareTo(args[1].as<Opaque>());
}

void AddComparisons(FunctionTable& table, absl::string_view type) {
  table.Add(absl::StrCat(type, ".isLessThan(", type, ") bool"),
            [](const Arguments& args) {
              return Datum::Bool(std::is_lt(Order(args)));
            });
  table.Add(absl::StrCat(type, ".isGreaterThan(", type, ") bool"),
            [](const Arguments& args) {
              return Datum::Bool(std::is_gt(Order(args)));
            });
  table.Add(
      absl::StrCat(type, ".compareTo(", type, ") int"),
      [](const Arguments& args) {
        return Datum::Int(std::is_gt(Order(args)) - std::is_lt(Order(args)));
      });
}

struct Amount : Comparable {
  Amount(Quantity quantity, bool is_whole)
      : quantity(std::move(quantity)), is_whole(is_whole) {}
  std::string ToString() const override { return quantity.ToString(); }
  std::strong_ordering CompareTo(const Opaque& other) const override {
    return quantity <=> static_cast<const Amount&>(other).quantity;
  }
  std::optional<int64_t> AsInteger() const {
    return is_whole ? quantity.AsInt64() : std::nullopt;
  }

  Quantity quantity;
  // Kubernetes goes by the spelling: "1.5k" is an integer, but "1000m",
  // "1.0" and "1.5Ki" are not.
  bool is_whole;
};

bool IsSpelledWhole(absl::string_view text) {
  const absl::string_view suffix = text.substr(
      std::min(text.find_first_not_of("+-.0123456789"), text.size()));
  text.remove_suffix(suffix.size());
  text.remove_prefix(std::min(text.find_first_not_of("+-0"), text.size()));
  const auto [whole, fraction] =
      std::pair<absl::string_view, absl::string_view>(
          absl::StrSplit(text, '.'));
  const int64_t digits =
      std::max<int64_t>(1, std::ssize(whole)) + std::ssize(fraction);
  if (absl::EndsWith(suffix, "i")) {
    const int64_t thousands = absl::string_view(" KMGTPE").find(suffix[0]);
    return fraction.empty() && digits + 3 * thousands < 15;
  }
  int64_t exponent = 0;
  if (suffix.size() == 1) {
    exponent =
        3 *
        (static_cast<int64_t>(absl::string_view("num kMGTPE").find(suffix[0])) -
         3);
  } else if (!suffix.empty() &&
             !absl::SimpleAtoi(suffix.substr(1), &exponent)) {
    return false;
  }
  return digits <= 18 && exponent >= std::ssize(fraction);
}

Datum ToQuantity(const Arguments& args) {
  absl::StatusOr<Quantity> quantity = Quantity::Parse(args[0].text());
  if (!quantity.ok()) return Datum::Error(quantity.status().message());
  return Datum::Wrap(Kind::kQuantity,
                     std::make_shared<Amount>(*std::move(quantity),
                                              IsSpelledWhole(args[0].text())));
}

template <bool kSubtract>
Datum Combine(const Arguments& args) {
  const Amount& left = args[0].as<Amount>();
  const Amount right = args[1].kind() == Kind::kInt
                           ? Amount(Quantity(args[1].as_int()), true)
                           : args[1].as<Amount>();
  const bool is_whole =
      right.quantity.is_zero()
          ? left.is_whole
          : right.is_whole && (left.is_whole || left.quantity.is_zero());
  return Datum::Wrap(
      Kind::kQuantity,
      std::make_shared<Amount>(kSubtract ? left.quantity - right.quantity
                                         : left.quantity + right.quantity,
                               is_whole));
}

bool IsNumeric(absl::string_view text) {
  return text.find_first_not_of(kDigits) == text.npos;
}

struct Version : Comparable {
  std::string ToString() const override { return text; }
  std::strong_ordering CompareTo(const Opaque& opaque) const override {
    const Version& other = static_cast<const Version&>(opaque);
    if (numbers != other.numbers) return numbers <=> other.numbers;
    // A release comes after its pre-releases.
    if (pre_release.empty() || other.pre_release.empty())
      return pre_release.empty() <=> other.pre_release.empty();
    return pre_release <=> other.pre_release;
  }

  std::string text;
  std::array<uint64_t, 3> numbers = {};
  // A rank and a text each, so that numbers come first and in order.
  std::vector<std::pair<size_t, std::string>> pre_release;
};

absl::Status Refusal(absl::string_view complaint, absl::string_view part) {
  return absl::InvalidArgumentError(absl::StrCat(complaint, " ", Quoted(part)));
}

absl::Status ReadNumber(absl::string_view digits, absl::string_view title,
                        uint64_t& number) {
  if (!IsNumeric(digits)) {
    return Refusal(absl::StrCat("Invalid character(s) found in ",
                                absl::AsciiStrToLower(title)),
                   digits);
  }
  if (digits.size() > 1 && digits[0] == '0')
    return Refusal(absl::StrCat(title, " must not contain leading zeroes"),
                   digits);
  if (absl::SimpleAtoi(digits, &number)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("strconv.ParseUint: parsing ", Quoted(digits), ": ",
                   digits.empty() ? "invalid syntax" : "value out of range"));
}

// Removes the dotted identifiers after `mark` from `rest`.
std::vector<std::string> CutIdentifiers(char mark, std::string& rest) {
  const size_t at = rest.find(mark);
  if (at == rest.npos) return {};
  std::vector<std::string> identifiers =
      absl::StrSplit(absl::string_view(rest).substr(at + 1), '.');
  rest.resize(at);
  return identifiers;
}

absl::Status CheckIdentifier(absl::string_view identifier,
                             absl::string_view title) {
  if (identifier.empty())
    return absl::InvalidArgumentError(absl::StrCat(title, " is empty"));
  for (const char c : identifier) {
    if (!absl::ascii_isalnum(c) && c != '-') {
      return Refusal(absl::StrCat("Invalid character(s) found in ",
                                  absl::AsciiStrToLower(title)),
                     identifier);
    }
  }
  return absl::OkStatus();
}

// Forgives a leading v, leading zeros and missing numbers.
absl::StatusOr<std::string> Normalized(absl::string_view text) {
  std::vector<std::string> parts =
      absl::StrSplit(absl::StripPrefix(text, "v"), absl::MaxSplits('.', 2));
  for (std::string& part : parts) {
    if (part.size() < 2) continue;
    part.erase(0, part.find_first_not_of('0'));
    if (!absl::ascii_isdigit(part[0])) part.insert(0, "0");
  }
  if (parts.size() < 3 &&
      parts.back().find_first_of("+-") != std::string::npos) {
    return absl::InvalidArgumentError(
        "short version cannot contain PreRelease/Build meta data");
  }
  parts.resize(3, "0");
  return absl::StrJoin(parts, ".");
}

absl::Status Read(const Arguments& args, Version& version) {
  version.text = std::string(args[0].text());
  if (args.size() > 1 && args[1].is_true()) {
    RECKON_ASSIGN_OR_RETURN(version.text, Normalized(args[0].text()));
  }
  if (version.text.empty())
    return absl::InvalidArgumentError("Version string empty");
  std::vector<std::string> parts =
      absl::StrSplit(version.text, absl::MaxSplits('.', 2));
  if (parts.size() < 3)
    return absl::InvalidArgumentError("No Major.Minor.Patch elements found");
  const std::vector<std::string> build = CutIdentifiers('+', parts[2]);
  const std::vector<std::string> pre_release = CutIdentifiers('-', parts[2]);
  RECKON_RETURN_IF_ERROR(
      ReadNumber(parts[0], "Major number", version.numbers[0]));
  RECKON_RETURN_IF_ERROR(
      ReadNumber(parts[1], "Minor number", version.numbers[1]));
  RECKON_RETURN_IF_ERROR(
      ReadNumber(parts[2], "Patch number", version.numbers[2]));
  for (const std::string& identifier : pre_release) {
    RECKON_RETURN_IF_ERROR(CheckIdentifier(identifier, "Prerelease"));
    const bool is_numeric = IsNumeric(identifier);
    if (uint64_t number; is_numeric) {
      RECKON_RETURN_IF_ERROR(
          ReadNumber(identifier, "Numeric PreRelease version", number));
    }
    version.pre_release.emplace_back(
        is_numeric ? identifier.size() : std::string::npos, identifier);
  }
  for (const std::string& identifier : build) {
    RECKON_RETURN_IF_ERROR(CheckIdentifier(identifier, "Build meta data"));
  }
  return absl::OkStatus();
}

Datum ToSemver(const Arguments& args) {
  auto version = std::make_shared<Version>();
  const absl::Status status = Read(args, *version);
  return status.ok() ? Datum::Wrap(Kind::kSemver, std::move(version))
                     : Datum::Error(status.message());
}

template <size_t kIndex>
Datum Number(const Arguments& args) {
  return Datum::Int(args[0].as<Version>().numbers[kIndex]);
}

template <Overload::Function kConvert>
Datum Converts(const Arguments& args) {
  return Datum::Bool(!kConvert(args).is_error());
}

}  // namespace

void AddQuantities(FunctionTable& table) {
  table.Add("quantity(string) Quantity", ToQuantity, Price::kScan);
  table.Add("isQuantity(string) bool", Converts<ToQuantity>, Price::kScan);
  table.Add("sign(Quantity) int", [](const Arguments& args) {
    return Datum::Int(args[0].as<Amount>().quantity.sign());
  });
  table.Add("Quantity.asApproximateFloat() double", [](const Arguments& args) {
    return Datum::Double(args[0].as<Amount>().quantity.AsDouble());
  });
  table.Add("Quantity.isInteger() bool", [](const Arguments& args) {
    return Datum::Bool(args[0].as<Amount>().AsInteger().has_value());
  });
  table.Add("Quantity.asInteger() int", [](const Arguments& args) {
    const std::optional<int64_t> number = args[0].as<Amount>().AsInteger();
    return number ? Datum::Int(*number)
                  : Datum::Error("cannot convert value to integer");
  });
  table.Add("Quantity.add(T) Quantity", Combine<false>, Price::kUnit,
            {"Quantity", "int"});
  table.Add("Quantity.sub(T) Quantity", Combine<true>, Price::kUnit,
            {"Quantity", "int"});
  AddComparisons(table, "Quantity");
}

void AddSemvers(FunctionTable& table) {
  table.Add("semver(T) Semver", ToSemver, Price::kScan,
            {"string", "string, bool"});
  table.Add("isSemver(T) bool", Converts<ToSemver>, Price::kScan,
            {"string", "string, bool"});
  table.Add("Semver.major() int", Number<0>);
  table.Add("Semver.minor() int", Number<1>);
  table.Add("Semver.patch() int", Number<2>);
  AddComparisons(table, "Semver");
}

}  // namespace reckon::cel
