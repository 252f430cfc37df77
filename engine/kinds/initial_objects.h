// What a new cluster starts with.

#ifndef RECKON_ENGINE_KINDS_INITIAL_OBJECTS_H_
#define RECKON_ENGINE_KINDS_INITIAL_OBJECTS_H_

#include <vector>

#include "engine/settings.h"
#include "model/value.h"

namespace reckon {

// Namespaces first. The engine seeds them in order: see Engine::Seed.
std::vector<Value> InitialObjects(const Settings& settings);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_INITIAL_OBJECTS_H_
