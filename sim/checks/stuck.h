// Which finalizers STUCK does not judge.

#ifndef RECKON_SIM_CHECKS_STUCK_H_
#define RECKON_SIM_CHECKS_STUCK_H_

#include "absl/strings/string_view.h"
#include "model/object.h"

namespace reckon::sim {

// The cluster's own finalizers wait for other objects, which are judged alone.
inline bool IsBuiltInFinalizer(absl::string_view finalizer) {
  return finalizer == kForegroundFinalizer || finalizer == kOrphanFinalizer ||
         finalizer == kClaimFinalizer || finalizer == kVolumeFinalizer ||
         finalizer == kDefinitionFinalizer;
}

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_STUCK_H_
