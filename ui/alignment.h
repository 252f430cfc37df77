// Matching the moments of two runs.

#ifndef RECKON_UI_ALIGNMENT_H_
#define RECKON_UI_ALIGNMENT_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace reckon::ui {

// For each of `own`, the index of its like in `other`, never going back. The
// Nth of a value is matched with the Nth of that value, as far as the order
// allows; what has no match stays with the match before it.
std::vector<size_t> Align(absl::Span<const uint64_t> own,
                          absl::Span<const uint64_t> other);

}  // namespace reckon::ui

#endif  // RECKON_UI_ALIGNMENT_H_
