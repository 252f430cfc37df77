// The volume sources of cloud and network storage that predate CSI.

#ifndef RECKON_ENGINE_KINDS_IN_TREE_VOLUMES_H_
#define RECKON_ENGINE_KINDS_IN_TREE_VOLUMES_H_

#include "engine/kinds/field.h"

namespace reckon {

// Of a Pod's volume or a PersistentVolume. It passes any other source.
void ValidateInTreeSource(Field source);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_IN_TREE_VOLUMES_H_
