#include "engine/secrets/marker.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace reckon {
namespace {

constexpr absl::string_view kOpening = "(hidden#";

}  // namespace

std::string NumberedMarker(size_t number) {
  return absl::StrCat(kOpening, number, ")");
}

bool HoldsNumberedMarker(absl::string_view text) {
  return absl::StrContains(text, kOpening);
}

std::string WithoutMarkerNumbers(absl::string_view text) {
  std::string plain;
  for (size_t at = text.find(kOpening); at != text.npos;
       at = text.find(kOpening)) {
    const size_t digits = at + kOpening.size();
    const size_t end = text.find_first_not_of("0123456789", digits);
    const bool is_marker = end != text.npos && end > digits && text[end] == ')';
    absl::StrAppend(&plain, text.substr(0, at),
                    is_marker ? kHiddenValue : kOpening);
    text.remove_prefix(is_marker ? end + 1 : digits);
  }
  absl::StrAppend(&plain, text);
  return plain;
}

}  // namespace reckon
