#include "engine/admission/admission.h"

#include "engine/admission/mutating_policies.h"
#include "engine/admission/plugin_names.h"
#include "engine/admission/plugins.h"
#include "engine/admission/webhooks.h"

namespace reckon {

ApiStatus AdmitMutating(Admission& admission) {
  MutatingPolicies policies(admission);
  const auto run_plugins = [&]() -> ApiStatus {
    RECKON_RETURN_IF_ERROR(RunMutatingPlugins(admission));
    return IsOn(admission, kMutatingPolicyPlugin) ? policies.Run()
                                                  : ApiStatus();
  };
  RECKON_RETURN_IF_ERROR(run_plugins());
  if (IsOn(admission, kMutatingWebhookPlugin))
    return CallMutatingWebhooks(admission, policies.applied(), run_plugins);
  return policies.applied() ? run_plugins() : ApiStatus();
}

ApiStatus AdmitValidating(const Admission& admission) {
  RECKON_RETURN_IF_ERROR(RunValidatingPlugins(admission));
  if (IsOn(admission, kValidatingPolicyPlugin))
    RECKON_RETURN_IF_ERROR(CheckValidatingPolicies(admission));
  if (!IsOn(admission, kValidatingWebhookPlugin)) return {};
  return CallValidatingWebhooks(admission);
}

}  // namespace reckon
