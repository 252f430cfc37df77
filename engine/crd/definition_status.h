// The conditions of a CustomResourceDefinition.

#ifndef RECKON_ENGINE_CRD_DEFINITION_STATUS_H_
#define RECKON_ENGINE_CRD_DEFINITION_STATUS_H_

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "model/value.h"

namespace reckon {

// With the cleanup finalizer and the Terminating condition.
Value MarkTerminating(const Value& definition, absl::Time now);

// Whether its conversion webhook has a caBundle that holds no certificate.
bool HasInvalidCaBundle(const Value& definition);

}  // namespace reckon

#endif  // RECKON_ENGINE_CRD_DEFINITION_STATUS_H_
