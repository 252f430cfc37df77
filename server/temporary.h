// Where temporary files go.

#ifndef RECKON_SERVER_TEMPORARY_H_
#define RECKON_SERVER_TEMPORARY_H_

#include <cstdlib>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace reckon {

// For mkstemp or mkdtemp, under $TMPDIR.
inline std::string TemporaryPattern(absl::string_view stem) {
  const absl::string_view given = absl::NullSafeStringView(getenv("TMPDIR"));
  return absl::StrCat(given.empty() ? "/tmp" : given, "/", stem, "-XXXXXX");
}

}  // namespace reckon

#endif  // RECKON_SERVER_TEMPORARY_H_
