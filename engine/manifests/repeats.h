// Choosing among the copies of an object that overlapping manifests give.

#ifndef RECKON_ENGINE_MANIFESTS_REPEATS_H_
#define RECKON_ENGINE_MANIFESTS_REPEATS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/catalog.h"
#include "engine/manifests/manifest.h"

namespace reckon {

// Whether the names are equal, or one is the other after a kustomize prefix.
bool DifferByPrefix(absl::string_view left, absl::string_view right);

// Leaves one copy of each object and of each webhook: the last, unless an
// earlier one is in the version that is stored, or is the same CRD or webhook
// configuration with more fields. Gives a warning for each
// copy whose content is lost. Objects that name no namespace are in `ns`. With
// `updates`, the copies of any other object in one version all stay.
std::vector<std::string> DropRepeats(std::vector<Manifest>& manifests,
                                     const Catalog& catalog,
                                     absl::string_view ns, bool updates);

}  // namespace reckon

#endif  // RECKON_ENGINE_MANIFESTS_REPEATS_H_
