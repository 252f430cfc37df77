// Kinds as people type them to kubectl.

#ifndef RECKON_INSPECT_KIND_NAMES_H_
#define RECKON_INSPECT_KIND_NAMES_H_

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/catalog.h"

namespace reckon {

// Takes a plural, singular, short name or kind, in any case, with an optional
// ".group" or ".version.group"; or a category, such as "all", which alone gives
// several. The error suggests what was meant.
absl::StatusOr<std::vector<const Kind*>> ResolveKinds(const Catalog& catalog,
                                                      absl::string_view typed);

// "a, b, c and 7 more": the few that are most like `typed`.
std::string Nearest(absl::string_view typed,
                    const std::set<std::string>& names);

}  // namespace reckon

#endif  // RECKON_INSPECT_KIND_NAMES_H_
