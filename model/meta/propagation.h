// What a delete does to the object's dependents.

#ifndef RECKON_MODEL_META_PROPAGATION_H_
#define RECKON_MODEL_META_PROPAGATION_H_

#include "model/base/enum_table.h"

namespace reckon {

enum class Propagation { kBackground, kForeground, kOrphan };

// As DeleteOptions.propagationPolicy spells them.
inline constexpr auto kPropagationNames =
    MakeEnumTable<Propagation>({{Propagation::kBackground, "Background"},
                                {Propagation::kForeground, "Foreground"},
                                {Propagation::kOrphan, "Orphan"}});

}  // namespace reckon

#endif  // RECKON_MODEL_META_PROPAGATION_H_
