// When a container starts again, by its own policy and rules or its Pod's.

#ifndef RECKON_ENGINE_KINDS_RESTART_RULES_H_
#define RECKON_ENGINE_KINDS_RESTART_RULES_H_

#include <cstdint>

#include "engine/kinds/field.h"

namespace reckon {

void ValidateRestartRules(Field container, bool is_init);
bool MayRestart(const Value& container, const Value& pod_spec,
                int64_t exit_code);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_RESTART_RULES_H_
