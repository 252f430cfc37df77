// Kinds and objects as people type them to kubectl.

#ifndef RECKON_CLI_ARGUMENTS_NAMING_H_
#define RECKON_CLI_ARGUMENTS_NAMING_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "inspect/kind_names.h"

namespace reckon {

// What "KIND", "KIND,KIND NAME..." or "KIND/NAME..." asks for.
struct Wanted {
  std::string kind;
  std::string name;  // Empty for all of the kind.
};
absl::StatusOr<std::vector<Wanted>> ParseWanted(
    absl::Span<const std::string> words);

}  // namespace reckon

#endif  // RECKON_CLI_ARGUMENTS_NAMING_H_
