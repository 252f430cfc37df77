// Which lines of a text an edit left alone.

#ifndef RECKON_UI_LINE_MATCH_H_
#define RECKON_UI_LINE_MATCH_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace reckon::ui {

// For each line of `after`, the line of `before` that it was, never going back.
// This is the patience diff, which stays quick on a file of any size.
std::vector<std::optional<size_t>> MatchLines(
    absl::Span<const absl::string_view> before,
    absl::Span<const absl::string_view> after);

}  // namespace reckon::ui

#endif  // RECKON_UI_LINE_MATCH_H_
