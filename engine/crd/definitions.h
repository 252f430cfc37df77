// CustomResourceDefinitions, and the kinds that they define.

#ifndef RECKON_ENGINE_CRD_DEFINITIONS_H_
#define RECKON_ENGINE_CRD_DEFINITIONS_H_

#include <memory>
#include <vector>

#include "absl/time/time.h"
#include "engine/kind.h"
#include "engine/state.h"

namespace reckon {

// The rules of the CustomResourceDefinition kind itself.
std::shared_ptr<const KindRules> DefinitionRules();

// The kinds that a stored definition serves, in order of version priority:
// none until it is established. Compiles its schemas.
std::vector<std::shared_ptr<const Kind>> KindsOf(const Value& definition,
                                                 Release release);

// The definition with the status that the API server's own controllers would
// give it next (accepted names, Established and the like), or itself at rest.
Value WithNextStatus(const Value& definition, const State& state,
                     absl::Time now);

}  // namespace reckon

#endif  // RECKON_ENGINE_CRD_DEFINITIONS_H_
