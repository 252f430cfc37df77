// Amounts such as "100m" and "2Gi", as the API reads and writes them.

#ifndef RECKON_MODEL_META_QUANTITY_H_
#define RECKON_MODEL_META_QUANTITY_H_

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// A decimal number, exact to a billionth, that remembers its notation.
// Equality and order look at the amount alone: 1Ki equals 1024.
class Quantity {
 public:
  enum class Format { kDecimalSi, kBinarySi, kDecimalExponent };

  Quantity() = default;
  explicit Quantity(int64_t amount, Format format = Format::kDecimalSi);

  // Rounds what is finer than a billionth away from zero. An error is in the
  // API's words.
  static absl::StatusOr<Quantity> Parse(absl::string_view text);
  // Reads a string or a number of an object; zero for anything else.
  static Quantity Of(const Value& value);

  // As the API would store it: "1500m" for "1.5", "1Gi" for "1024Mi".
  std::string ToString() const;

  Format format() const { return format_; }
  // -1, 0 or 1.
  int sign() const { return digits_.empty() ? 0 : negative_ ? -1 : 1; }
  bool is_zero() const { return digits_.empty(); }

  // Nothing unless it is a whole number that fits.
  std::optional<int64_t> AsInt64() const;
  // Rounded away from zero, and held to the range of the result.
  int64_t RoundedValue() const { return Scaled(0); }
  int64_t MilliValue() const { return Scaled(-3); }
  double AsDouble() const;

  // Rounded away from zero to a multiple of 10^`exponent`.
  [[nodiscard]] Quantity RoundedUp(int exponent) const;

  // A sum keeps the notation of its first term that is not zero.
  friend Quantity operator+(const Quantity& left, const Quantity& right);
  friend Quantity operator-(const Quantity& left, const Quantity& right) {
    return left + -right;
  }
  Quantity operator-() const;
  Quantity& operator+=(const Quantity& other) { return *this = *this + other; }
  Quantity& operator-=(const Quantity& other) { return *this = *this - other; }

  friend std::strong_ordering operator<=>(const Quantity& left,
                                          const Quantity& right);
  friend bool operator==(const Quantity& left, const Quantity& right) {
    return std::is_eq(left <=> right);
  }

 private:
  Quantity(bool negative, std::string digits, int exponent, Format format);

  // The digits of the magnitude in units of 10^`exponent`, which it must be a
  // multiple of.
  std::string DigitsIn(int exponent) const;
  int64_t Scaled(int exponent) const;
  std::optional<std::string> ToBinaryString() const;

  // The amount is digits_ * 10^exponent_. No zero leads or ends the digits.
  bool negative_ = false;
  std::string digits_;
  int exponent_ = 0;
  Format format_ = Format::kDecimalSi;
  // The parsed text, where the API takes that for canonical and keeps it.
  std::string spelling_;
};

}  // namespace reckon

#endif  // RECKON_MODEL_META_QUANTITY_H_
