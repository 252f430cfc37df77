// The checks that webhook configurations and admission policies share.

#ifndef RECKON_ENGINE_KINDS_ADMISSION_CHECKS_H_
#define RECKON_ENGINE_KINDS_ADMISSION_CHECKS_H_

#include "absl/status/status.h"
#include "engine/kinds/field.h"
#include "model/cel/admission.h"

namespace reckon {

// Of operations and resources.
void ValidateAdmissionRule(Field rule);
void ValidateMatchConditions(Field conditions,
                             cel::AdmissionCompiler& compiler);
// Reports an expression that did not compile.
void ValidateCompiled(Field expression, const absl::Status& status);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_ADMISSION_CHECKS_H_
