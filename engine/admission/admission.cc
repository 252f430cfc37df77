#include "engine/admission/admission.h"

#include "engine/admission/plugin_names.h"
#include "engine/admission/plugins.h"
#include "engine/admission/webhooks.h"

namespace reckon {

ApiStatus AdmitMutating(Admission& admission) {
  const auto run_plugins = [&] { return RunMutatingPlugins(admission); };
  RECKON_RETURN_IF_ERROR(run_plugins());
  if (!IsOn(admission, kMutatingWebhookPlugin)) return {};
  return CallMutatingWebhooks(admission, run_plugins);
}

ApiStatus AdmitValidating(const Admission& admission) {
  RECKON_RETURN_IF_ERROR(RunValidatingPlugins(admission));
  if (IsOn(admission, kValidatingPolicyPlugin))
    RECKON_RETURN_IF_ERROR(CheckValidatingPolicies(admission));
  if (!IsOn(admission, kValidatingWebhookPlugin)) return {};
  return CallValidatingWebhooks(admission);
}

}  // namespace reckon
