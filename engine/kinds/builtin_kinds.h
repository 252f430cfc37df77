// The built-in kinds, each with its rules.

#ifndef RECKON_ENGINE_KINDS_BUILTIN_KINDS_H_
#define RECKON_ENGINE_KINDS_BUILTIN_KINDS_H_

#include <memory>
#include <vector>

#include "engine/kind.h"

namespace reckon {

// One for each of BuiltinResources(), in that order.
const std::vector<std::shared_ptr<const Kind>>& BuiltinKinds();

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_BUILTIN_KINDS_H_
