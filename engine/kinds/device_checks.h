// The checks that the kinds of resource.k8s.io share.

#ifndef RECKON_ENGINE_KINDS_DEVICE_CHECKS_H_
#define RECKON_ENGINE_KINDS_DEVICE_CHECKS_H_

#include "absl/strings/string_view.h"
#include "engine/kinds/field.h"

namespace reckon {

void ValidateDeviceDriver(Field driver);
void ValidatePoolName(Field name);
// Of an attribute or a capacity: "model", or "example.com/model".
void ValidateAttributeName(Field place, absl::string_view name);
void ValidateDeviceSelectors(Field selectors);
// Of an item that the list may hold once. Later releases blame the item, and
// not its key.
void ValidateUniqueItem(Field item, absl::string_view key, TextSet& seen);
void ValidateDeviceTaint(Field taint);
void ValidateDeviceEffect(Field effect);
// Of a device, or of its allocation.
void ValidateBindingConditions(Field device);
// Of an entry of `config`.
void ValidateOpaqueConfiguration(Field configuration);
// A driver's own data, which must be a small object.
void ValidateDriverData(Field data);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_DEVICE_CHECKS_H_
