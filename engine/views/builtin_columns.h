// The columns that the real server prints for each built-in kind.

#ifndef RECKON_ENGINE_VIEWS_BUILTIN_COLUMNS_H_
#define RECKON_ENGINE_VIEWS_BUILTIN_COLUMNS_H_

#include <limits>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "model/value.h"

namespace reckon {

struct BuiltinColumn {
  // Empty for a cell that the real server sends with no column above it.
  absl::string_view name;
  // A JsonPath to the part of the object that it shows.
  absl::string_view path;
  // One of the two is set.
  Value (*show)(const Value& part) = nullptr;
  Value (*show_at)(const Value& part, absl::Time now) = nullptr;
  // Stands in for a part that is absent, or a cell that is empty.
  const char* otherwise = nullptr;
  absl::string_view type = "string";
  absl::string_view format;
  int priority = 0;
  // The minor versions that have it.
  int since = 0;
  int until = std::numeric_limits<int>::max();
};

// Empty for a kind that has none of its own.
absl::Span<const BuiltinColumn> BuiltinColumns(absl::string_view kind);

// For those kinds.
absl::Span<const BuiltinColumn> DefaultColumns();

}  // namespace reckon

#endif  // RECKON_ENGINE_VIEWS_BUILTIN_COLUMNS_H_
