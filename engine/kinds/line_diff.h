// Differences between texts, as the API server quotes them in refusals.

#ifndef RECKON_ENGINE_KINDS_LINE_DIFF_H_
#define RECKON_ENGINE_KINDS_LINE_DIFF_H_

#include <string>

#include "absl/strings/string_view.h"

namespace reckon {

// Hunks with three lines of context and no file header. Lines are matched by
// the longest common run first, which gives the server's own hunks.
std::string UnifiedDiff(absl::string_view before, absl::string_view after);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_LINE_DIFF_H_
