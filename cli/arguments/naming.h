// Kinds and objects as people type them to kubectl.

#ifndef RECKON_CLI_ARGUMENTS_NAMING_H_
#define RECKON_CLI_ARGUMENTS_NAMING_H_

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/catalog.h"

namespace reckon {

// What "KIND", "KIND,KIND NAME..." or "KIND/NAME..." asks for.
struct Wanted {
  std::string kind;
  std::string name;  // Empty for all of the kind.
};
absl::StatusOr<std::vector<Wanted>> ParseWanted(
    absl::Span<const std::string> words);

// Takes a plural, singular, short name or kind, in any case, with an optional
// ".group" or ".version.group"; or a category, such as "all", which alone gives
// several. The error suggests what was meant.
absl::StatusOr<std::vector<const Kind*>> ResolveKinds(const Catalog& catalog,
                                                      absl::string_view typed);

// "a, b, c and 7 more": the few that are most like `typed`.
std::string Nearest(absl::string_view typed,
                    const std::set<std::string>& names);

}  // namespace reckon

#endif  // RECKON_CLI_ARGUMENTS_NAMING_H_
