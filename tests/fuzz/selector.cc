// An input is tried as a label selector and as a field selector.

#include "model/meta/selector.h"

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {
namespace {

bool TryLabels(absl::string_view input) {
  const absl::StatusOr<LabelSelector> selector = LabelSelector::Parse(input);
  if (!selector.ok()) return false;
  const std::string text = selector->ToString();
  const LabelSelector again = LabelSelector::Parse(text).value();
  CheckEqual("its text is canonical", again.ToString(), text);

  const LabelSelector narrower =
      LabelSelector::Parse(absl::StrCat("a", text.empty() ? "" : ",", text))
          .value();
  static const Value samples =
      Json(R"([{}, {"a": ""}, {"a": "b"}, {"a": "1", "b": "a"}, {"b": "2"}])");
  for (const Value& labels : samples.items()) {
    const bool matches = selector->Matches(labels);
    RECKON_CHECK(again.Matches(labels) == matches);
    RECKON_CHECK(narrower.Matches(labels) == (matches && labels.Has("a")));
  }
  return true;
}

auto Unordered(const std::vector<FieldRequirement>& requirements) {
  std::multiset<std::tuple<std::string, bool, std::string>> terms;
  for (const auto& [field, equal, value] : requirements)
    terms.emplace(field, equal, value);
  return terms;
}

bool TryFields(absl::string_view input) {
  const auto requirements = ParseFieldSelector(input);
  if (!requirements.ok()) return false;
  std::string text;
  for (const auto& [field, equal, value] : *requirements) {
    absl::StrAppend(&text, field, equal ? "==" : "!=",
                    absl::StrReplaceAll(
                        value, {{"\\", "\\\\"}, {",", "\\,"}, {"=", "\\="}}),
                    ",");
  }
  RECKON_CHECK(Unordered(ParseFieldSelector(text).value()) ==
               Unordered(*requirements));
  return true;
}

}  // namespace

bool Try(absl::string_view input) {
  const bool is_labels = TryLabels(input);
  return TryFields(input) || is_labels;
}

}  // namespace reckon::fuzz
