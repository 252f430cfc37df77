// Booleans as Go's strconv.ParseBool reads them: not "yes", nor "tRUE".

#ifndef RECKON_MODEL_BASE_GO_BOOL_H_
#define RECKON_MODEL_BASE_GO_BOOL_H_

#include <optional>

#include "absl/strings/string_view.h"

namespace reckon {

inline std::optional<bool> ParseGoBool(absl::string_view text) {
  for (const char* word : {"1", "t", "T", "true", "True", "TRUE"}) {
    if (text == word) return true;
  }
  for (const char* word : {"0", "f", "F", "false", "False", "FALSE"}) {
    if (text == word) return false;
  }
  return std::nullopt;
}

}  // namespace reckon

#endif  // RECKON_MODEL_BASE_GO_BOOL_H_
