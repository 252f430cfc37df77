#include "engine/admission/admission.h"

#include "engine/admission/plugins.h"

namespace reckon {

ApiStatus AdmitMutating(Admission& admission) {
  return RunMutatingPlugins(admission);
}

ApiStatus AdmitValidating(const Admission& admission) {
  return RunValidatingPlugins(admission);
}

}  // namespace reckon
