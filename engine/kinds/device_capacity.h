// How the devices of a ResourceSlice are divided and shared.

#ifndef RECKON_ENGINE_KINDS_DEVICE_CAPACITY_H_
#define RECKON_ENGINE_KINDS_DEVICE_CAPACITY_H_

#include "absl/strings/string_view.h"
#include "engine/kinds/field.h"

namespace reckon {

// Of a slice's sharedCounters or a device's consumesCounters, whose items are
// named by `key`.
void ValidateCounterSets(Field sets, absl::string_view key, size_t most);
void ValidateRequestPolicy(Field capacity, bool is_shared);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_DEVICE_CAPACITY_H_
