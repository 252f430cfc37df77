// An input is two quantities, with a space between them.

#include "model/meta/quantity.h"

#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {
namespace {

void CheckOne(const Quantity& quantity) {
  const Quantity magnitude = quantity.sign() < 0 ? -quantity : quantity;
  // From here on the API drops the suffix, and with it the amount.
  static const Quantity beyond_exa = Quantity::Parse("1e21").value();
  if (magnitude < beyond_exa) {
    const std::string text = quantity.ToString();
    RECKON_CHECK(Quantity::Parse(text).value() == quantity);
  }
  RECKON_CHECK((quantity - quantity).is_zero());
  RECKON_CHECK(magnitude.RoundedUp(0) >= magnitude);
  RECKON_CHECK(magnitude.RoundedUp(0) < magnitude + Quantity(1));
  if (const auto whole = quantity.AsInt64()) {
    RECKON_CHECK(Quantity(*whole) == quantity);
    RECKON_CHECK(quantity.RoundedValue() == *whole);
    RECKON_CHECK(quantity.AsDouble() == static_cast<double>(*whole));
  }
}

}  // namespace

bool Try(absl::string_view input) {
  const std::pair<absl::string_view, absl::string_view> texts =
      absl::StrSplit(input, absl::MaxSplits(' ', 1));
  const absl::StatusOr<Quantity> left = Quantity::Parse(texts.first);
  if (!left.ok()) return false;
  CheckOne(*left);
  const absl::StatusOr<Quantity> right = Quantity::Parse(texts.second);
  if (!right.ok()) return false;
  const Quantity sum = *left + *right;
  RECKON_CHECK(sum == *right + *left);
  RECKON_CHECK(sum - *right == *left);
  RECKON_CHECK((*left <=> *right) == ((*left - *right).sign() <=> 0));
  if (*left <= *right) {
    RECKON_CHECK(left->MilliValue() <= right->MilliValue());
    RECKON_CHECK(left->AsDouble() <= right->AsDouble());
  }
  return true;
}

}  // namespace reckon::fuzz
