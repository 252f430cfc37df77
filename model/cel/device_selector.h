// The CEL by which a ResourceClaim or a DeviceClass selects devices.

#ifndef RECKON_MODEL_CEL_DEVICE_SELECTOR_H_
#define RECKON_MODEL_CEL_DEVICE_SELECTOR_H_

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "model/base/go_pattern.h"
#include "model/builtin/release.h"

namespace reckon::cel {

// Whether it compiles to a condition. An error is in the API's words.
absl::Status CheckDeviceSelector(absl::string_view text, Release release,
                                 PatternSet& patterns);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_DEVICE_SELECTOR_H_
