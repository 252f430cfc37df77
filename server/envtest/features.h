// Which API versions and admission plugins reckon has, in the terms of
// kube-apiserver's flags.

#ifndef RECKON_SERVER_ENVTEST_FEATURES_H_
#define RECKON_SERVER_ENVTEST_FEATURES_H_

#include "absl/strings/string_view.h"
#include "model/builtin/release.h"

namespace reckon {

// Each says whether reckon does what one item of the flag's list asks.

// "batch/v1=true", of --runtime-config.
bool HonoursRuntimeConfig(absl::string_view item, Release release);
// A name, of --enable-admission-plugins or of --disable-admission-plugins.
bool CanEnablePlugin(absl::string_view name);
bool CanDisablePlugin(absl::string_view name);

}  // namespace reckon

#endif  // RECKON_SERVER_ENVTEST_FEATURES_H_
