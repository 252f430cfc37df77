// An input is a Secret's value, a line break, and a text to look for it in.

#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "engine/secrets/marker.h"
#include "engine/secrets/mask.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {

bool Try(absl::string_view input) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(input, absl::MaxSplits('\n', 1));
  const auto& [value, text] = parts;
  const Value secret =
      Json(R"({"kind": "Secret"})").WithPath({"stringData", "k"}, Value(value));
  bool found = false;
  for (const auto style :
       {SecretMask::Style::kMarkers, SecretMask::Style::kStandIns}) {
    SecretMask mask(style);
    mask.Learn(secret);
    const Value copy = Value().With("copy", text);
    const Value hidden = mask.Hide(copy);
    CheckEqual("equal texts stay equal", mask.Hide(copy), hidden);
    found = mask.HideIn(text, TextRole::kField) != text;
    RECKON_CHECK(!found || hidden != copy);
    mask.Hide(secret);
    WithoutMarkerNumbers(mask.HideInAnswer(text, secret));
  }
  return found;
}

}  // namespace reckon::fuzz
