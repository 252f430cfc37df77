// The built-in kinds, each with its rules.

#ifndef RECKON_ENGINE_KINDS_BUILTIN_KINDS_H_
#define RECKON_ENGINE_KINDS_BUILTIN_KINDS_H_

#include <memory>
#include <vector>

#include "engine/kind.h"

namespace reckon {

// Those that the release serves, in the order of discovery.
const std::vector<std::shared_ptr<const Kind>>& BuiltinKinds(Release release);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_BUILTIN_KINDS_H_
