// Mutating and validating admission webhooks.

#ifndef RECKON_ENGINE_ADMISSION_WEBHOOKS_H_
#define RECKON_ENGINE_ADMISSION_WEBHOOKS_H_

#include "absl/functional/function_ref.h"
#include "engine/admission/admission.h"
#include "model/api_status.h"

namespace reckon {

// Calls each mutating webhook that matches, in order of configuration name. If
// any changes the object, or with `run_twice`, there is a second round:
// `rerun_plugins`, then the webhooks that asked to see later changes.
ApiStatus CallMutatingWebhooks(Admission& admission, bool run_twice,
                               absl::FunctionRef<ApiStatus()> rerun_plugins);

// Calls every validating webhook that matches, and gives the first refusal.
ApiStatus CallValidatingWebhooks(const Admission& admission);

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_WEBHOOKS_H_
