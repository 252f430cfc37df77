// Bounds on what is said of one request, which could otherwise be many times
// its size: each of its values may be wrong, and each path repeats its keys.

#ifndef RECKON_MODEL_BASE_COMPLAINT_LIMITS_H_
#define RECKON_MODEL_BASE_COMPLAINT_LIMITS_H_

#include <cstddef>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace reckon {

// Of each sort: errors, warnings, unknown fields and repeated ones.
inline constexpr size_t kMaxComplaints = 1000;

// A path or a step of one, cut short if need be.
inline std::string ClippedPath(absl::string_view path) {
  constexpr size_t kMaxBytes = 1024;
  if (path.size() <= kMaxBytes) return std::string(path);
  return absl::StrCat(path.substr(0, kMaxBytes), "...");
}

}  // namespace reckon

#endif  // RECKON_MODEL_BASE_COMPLAINT_LIMITS_H_
