// An input is [expression, a, b, c], with the values of its three variables.

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "model/cel/expression.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {
namespace {

constexpr uint64_t kCostLimit = 5000;

// CEL that builds the value.
std::string Literal(const Value& value) {
  if (value.is_double())
    return absl::StrFormat("dyn(%.17e)", value.as_double());
  std::string inside;
  for (const Value& item : value.items())
    absl::StrAppend(&inside, Literal(item), ",");
  for (const Member& member : value.members()) {
    absl::StrAppend(&inside, ToJson(member.name), ":", Literal(member.value),
                    ",");
  }
  if (value.is_array()) return absl::StrCat("dyn([", inside, "])");
  if (value.is_object()) return absl::StrCat("dyn({", inside, "})");
  return absl::StrCat("dyn(", ToJson(value), ")");
}

// As text, so that NaN equals itself.
std::string Shown(const absl::StatusOr<Value>& result) {
  return result.ok() ? ToJson(*result) : "an error";
}

}  // namespace

bool Try(absl::string_view input) {
  const Value parts = PartsOf(input);
  const absl::string_view text = parts.item(0).as_string();
  const std::vector<Value> values = {parts.item(1), parts.item(2),
                                     parts.item(3)};
  const auto expression = cel::Expression::Compile(text, {"a", "b", "c"});
  if (!expression.ok()) return false;
  const absl::StatusOr<Value> result = expression->Evaluate(values, kCostLimit);
  if (absl::IsResourceExhausted(result.status())) return false;
  CheckEqual("a second evaluation agrees",
             Shown(expression->Evaluate(values, kCostLimit)), Shown(result));

  // Values are read in place, while literals are built and folded.
  const auto closed = cel::Expression::Compile(
      absl::StrCat("[", Literal(values[0]), "].map(a, [", Literal(values[1]),
                   "].map(b, [", Literal(values[2]), "].map(c, ", text,
                   "\n)[0])[0])[0]"),
      {});
  if (!closed.ok()) return false;  // It is a little deeper and longer.
  CheckEqual("literals give what variables do", Shown(closed->Evaluate({})),
             Shown(result));
  return result.ok();
}

}  // namespace reckon::fuzz
